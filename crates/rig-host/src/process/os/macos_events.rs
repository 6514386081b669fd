//! Events on macOS, all from kqueue. Untested: it has not been run.
#![allow(unsafe_code, reason = "kevent has no safe wrapper")]

use std::fs::File;
use std::io;
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, OwnedFd};
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;
use std::ptr::null_mut;
use std::time::Duration;

use rustix::event::kqueue::{self, Event, EventFilter, EventFlags, ProcessEvents, VnodeEvents};
use rustix::io::Errno;

use super::unix::as_pid;
use crate::process::folders::per_file::{FileEvents, PerFileWatch};

pub(crate) type SystemWatch = PerFileWatch<Kqueue>;

pub(crate) struct Kqueue(OwnedFd);

impl Kqueue {
    fn add(&self, filter: EventFilter) -> io::Result<()> {
        let change = Event::new(filter, EventFlags::ADD | EventFlags::CLEAR, null_mut());
        let no_events: &mut [Event] = &mut [];
        // SAFETY: a descriptor in the filter is open now, closing it removes the filter, and no
        // event's descriptor is ever used.
        unsafe { kqueue::kevent(&self.0, &[change], no_events, None) }?;
        Ok(())
    }

    /// Returns whether there were any.
    fn take(&self, timeout: Option<Duration>) -> io::Result<bool> {
        let mut events = [MaybeUninit::<Event>::uninit(); 64];
        // SAFETY: nothing is added, and the events are only counted.
        match unsafe { kqueue::kevent(&self.0, &[], &mut events, timeout) } {
            Ok((events, _)) => Ok(!events.is_empty()),
            Err(Errno::INTR) => Ok(false),
            Err(error) => Err(error.into()),
        }
    }
}

impl FileEvents for Kqueue {
    type Watch = File;

    fn new() -> io::Result<Self> {
        Ok(Self(kqueue::kqueue()?))
    }

    fn watch(&self, path: &Path) -> io::Result<File> {
        // `O_EVTONLY` does not keep its disk from being ejected.
        let file = File::options()
            .read(true)
            .custom_flags(libc::O_EVTONLY | libc::O_NONBLOCK)
            .open(path)?;
        let written = VnodeEvents::WRITE | VnodeEvents::EXTEND;
        let gone = VnodeEvents::DELETE | VnodeEvents::RENAME | VnodeEvents::REVOKE;
        self.add(EventFilter::Vnode { vnode: file.as_raw_fd(), flags: written | gone })?;
        Ok(file)
    }

    fn take_events(&self) -> bool {
        // Any that are left keep the queue readable.
        self.take(Some(Duration::ZERO)).unwrap_or(false)
    }
}

impl AsFd for Kqueue {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.0.as_fd()
    }
}

/// Becomes readable when the process ends.
pub(crate) fn exit_handle(pid: u32) -> io::Result<OwnedFd> {
    let queue = Kqueue::new()?;
    queue.add(EventFilter::Proc { pid: as_pid(pid)?, flags: ProcessEvents::EXIT })?;
    Ok(queue.0)
}

pub(crate) struct ForkWatch(Kqueue);

impl ForkWatch {
    /// A process that has ended already is passed over.
    pub(crate) fn add(&self, pid: u32) {
        let flags = ProcessEvents::FORK | ProcessEvents::EXEC | ProcessEvents::EXIT;
        let _ = as_pid(pid).and_then(|pid| self.0.add(EventFilter::Proc { pid, flags }));
    }

    /// Blocks until a watched process forks, starts a program or ends.
    pub(crate) fn wait(&self) -> io::Result<()> {
        self.0.take(None).map(drop)
    }
}

/// No process but launchd can adopt an orphan.
pub(crate) fn adopt_orphans_or_watch_forks() -> io::Result<Option<ForkWatch>> {
    Ok(Some(ForkWatch(Kqueue::new()?)))
}
