//! Events on Linux: inotify, pidfds, and the adoption of orphans.

use std::collections::HashSet;
use std::io;
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::path::{Path, PathBuf};

use rustix::fs::inotify::{self, CreateFlags, ReadFlags, WatchFlags};
use rustix::io::Errno;
use rustix::process::{self, PidfdFlags};

#[cfg(test)]
pub(crate) use self::emulated::Kqueue;
use super::unix::as_pid;
use crate::process::folders::{Coverage, FolderWatch};

/// Becomes readable when the process ends.
pub(crate) fn exit_handle(pid: u32) -> io::Result<OwnedFd> {
    Ok(process::pidfd_open(as_pid(pid)?, PidfdFlags::empty())?)
}

/// Never made, since orphans are adopted.
pub(crate) enum ForkWatch {}

impl ForkWatch {
    pub(crate) fn add(&self, _pid: u32) {
        match *self {}
    }

    pub(crate) fn wait(&self) -> io::Result<()> {
        match *self {}
    }
}

pub(crate) fn adopt_orphans_or_watch_forks() -> io::Result<Option<ForkWatch>> {
    process::set_child_subreaper(Some(process::getpid()))?;
    Ok(None)
}

pub(crate) struct SystemWatch {
    inotify: OwnedFd,
    watches: HashSet<i32>,
}

impl FolderWatch for SystemWatch {
    fn new() -> io::Result<Self> {
        let inotify = inotify::init(CreateFlags::CLOEXEC | CreateFlags::NONBLOCK)?;
        Ok(Self { inotify, watches: HashSet::new() })
    }

    fn set_folders(&mut self, folders: &[PathBuf]) -> io::Result<Coverage> {
        let contents = WatchFlags::MODIFY
            | WatchFlags::CLOSE_WRITE
            | WatchFlags::DELETE
            | WatchFlags::MOVED_FROM;
        let mut watches = HashSet::new();
        for folder in folders {
            self.add(folder, contents, &mut watches)?;
        }
        for &stale in self.watches.difference(&watches) {
            let _ = inotify::remove_watch(&self.inotify, stale);
        }
        self.watches = watches;
        Ok(Coverage::Whole)
    }

    fn take_changes(&mut self) -> bool {
        take_events(&self.inotify)
    }
}

impl SystemWatch {
    /// Watches `folder`, or else its nearest parent for the next folder on the way to it.
    fn add(&self, folder: &Path, events: WatchFlags, watches: &mut HashSet<i32>) -> io::Result<()> {
        let always = WatchFlags::CREATE
            | WatchFlags::MOVED_TO
            | WatchFlags::DELETE_SELF
            | WatchFlags::MOVE_SELF
            | WatchFlags::ONLYDIR
            | WatchFlags::MASK_ADD;
        let try_add = || match inotify::add_watch(&self.inotify, folder, events | always) {
            Err(Errno::NOENT | Errno::NOTDIR) => Ok(None),
            watch => watch.map(Some),
        };
        let mut watch = try_add()?;
        if watch.is_none() {
            self.add(folder.parent().ok_or(Errno::NOENT)?, WatchFlags::empty(), watches)?;
            // It may have been made before its parent was watched.
            watch = try_add()?;
        }
        watches.extend(watch);
        Ok(())
    }
}

impl AsFd for SystemWatch {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.inotify.as_fd()
    }
}

fn take_events(inotify: &OwnedFd) -> bool {
    let mut buffer = [MaybeUninit::uninit(); 4096];
    let mut events = inotify::Reader::new(inotify, &mut buffer);
    let mut changed = false;
    while let Ok(event) = events.next() {
        changed |= !event.events().contains(ReadFlags::IGNORED);
    }
    changed
}

/// inotify, made to report no more than kqueue does, so that the watch of macOS is tested here.
#[cfg(test)]
mod emulated {
    use std::rc::Rc;

    use super::*;
    use crate::process::folders::per_file::FileEvents;

    pub(crate) struct Kqueue(Rc<OwnedFd>);
    pub(crate) struct Watch(Rc<OwnedFd>, i32);

    impl FileEvents for Kqueue {
        type Watch = Watch;

        fn new() -> io::Result<Self> {
            Ok(Self(SystemWatch::new()?.inotify.into()))
        }

        fn watch(&self, path: &Path) -> io::Result<Watch> {
            let names = WatchFlags::CREATE | WatchFlags::DELETE | WatchFlags::MOVE;
            let events = if path.is_dir() { names } else { WatchFlags::MODIFY };
            let events = events | WatchFlags::DELETE_SELF | WatchFlags::MOVE_SELF;
            Ok(Watch(self.0.clone(), inotify::add_watch(&self.0, path, events)?))
        }

        fn take_events(&self) -> bool {
            take_events(&self.0)
        }
    }

    impl AsFd for Kqueue {
        fn as_fd(&self) -> BorrowedFd<'_> {
            self.0.as_fd()
        }
    }

    impl Drop for Watch {
        fn drop(&mut self) {
            let _ = inotify::remove_watch(&self.0, self.1);
        }
    }
}
