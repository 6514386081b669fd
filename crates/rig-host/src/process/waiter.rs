//! Sleeps until a signal arrives, a folder changes, a process ends or time runs out. Uses no thread.

use std::io::{self, Read};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use rig_model::{Presence, ProcessId};
use signal_hook::iterator::backend::SignalDelivery;
use signal_hook::iterator::exfiltrator::SignalOnly;

use super::os::{self, FolderWatch};
use super::{Signal, poll, presence, readable};

/// How often folders are said to have changed where the system cannot watch them.
const FOLDER_POLL: Duration = Duration::from_millis(200);

const CAUGHT: [Signal; 6] = [
    Signal::Child,
    Signal::Terminate,
    Signal::Hangup,
    Signal::Interrupt,
    Signal::Quit,
    Signal::Nudge,
];

/// Why a wait ended. With no signal and no change, its time ran out.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Wake {
    pub signals: Vec<Signal>,
    /// Something may have changed in a watched folder, or a watched process has ended.
    pub changed: bool,
}

impl Wake {
    pub fn timed_out(&self) -> bool {
        self.signals.is_empty() && !self.changed
    }
}

#[derive(Default)]
pub struct Waiter {
    signals: Option<SignalDelivery<UnixStream, SignalOnly>>,
    bell: Option<UnixStream>,
    folders: Vec<PathBuf>,
    watch: Option<FolderWatch>,
    /// With no handle for a process that had ended already, or where the system gives none.
    exits: Vec<(ProcessId, Option<OwnedFd>)>,
}

impl Waiter {
    /// Leaves signals as they are.
    pub fn new() -> Self {
        Self::default()
    }

    /// From now on `SIGCHLD`, `SIGTERM`, `SIGHUP`, `SIGINT`, `SIGQUIT` and `SIGUSR1` only wake it.
    pub fn with_signals() -> io::Result<Self> {
        let (read, write) = UnixStream::pair()?;
        let numbers = CAUGHT.map(|signal| signal.raw().as_raw());
        let signals = SignalDelivery::with_pipe(read, write, SignalOnly, numbers)?;
        Ok(Self { signals: Some(signals), ..Self::default() })
    }

    /// Gives another thread the means to end a wait: it writes a byte, which counts as a change.
    pub fn bell(&mut self) -> io::Result<UnixStream> {
        let (heard, rung) = UnixStream::pair()?;
        heard.set_nonblocking(true)?;
        rung.set_nonblocking(true)?;
        self.bell = Some(heard);
        Ok(rung)
    }

    /// Replaces the watched folders. They need not exist yet; their subfolders are not watched.
    /// Read them after this call, not before, to miss nothing.
    pub fn watch(&mut self, folders: &[PathBuf]) {
        if self.folders != folders {
            self.folders = folders.to_vec();
            self.watch = self.watch.take().or_else(|| FolderWatch::new().ok());
            self.aim();
        }
    }

    /// Replaces the processes whose end is a change. Look at them after this call, not before.
    pub fn watch_exits(&mut self, processes: &[ProcessId]) {
        self.exits.retain(|(watched, _)| processes.contains(watched));
        for process in processes {
            if !self.exits.iter().any(|(watched, _)| watched == process) {
                let handle = os::exit_handle(process.pid).ok();
                let handle = handle.filter(|_| presence(process) == Presence::Running);
                self.exits.push((process.clone(), handle));
            }
        }
    }

    fn aim(&mut self) {
        if let Some(Err(error)) = self.watch.as_mut().map(|watch| watch.aim(&self.folders)) {
            tracing::debug!(%error, "cannot watch folders, so polling them");
            self.watch = None;
        }
    }

    pub fn wait(&mut self, timeout: Option<Duration>) -> io::Result<Wake> {
        let asked = Instant::now();
        let is_polling = self.watch.is_none() && !self.folders.is_empty();
        let limit = timeout.into_iter().chain(is_polling.then_some(FOLDER_POLL)).min();
        loop {
            let signals = self.signals.as_ref().map(|signals| signals.get_read().as_fd());
            let fds = signals.into_iter().chain(self.watch.as_ref().map(AsFd::as_fd));
            let fds = fds.chain(self.bell.as_ref().map(AsFd::as_fd));
            let left = limit.map(|limit| limit.saturating_sub(asked.elapsed()));
            let exits = self.exits.iter().flat_map(|(_, handle)| handle).map(AsFd::as_fd);
            let mut fds: Vec<_> = exits.chain(fds).map(readable).collect();
            poll(&mut fds, left)?;

            let are_ready: Vec<_> = fds.iter().map(|fd| !fd.revents().is_empty()).collect();
            let handles = self.exits.iter_mut().map(|(_, it)| it).filter(|it| it.is_some());
            let ended =
                handles.zip(are_ready).filter_map(|(it, is_ready)| it.take_if(|_| is_ready));
            let changed =
                (ended.count() > 0) | self.watch.as_mut().is_some_and(FolderWatch::take_changes);
            if changed {
                // A folder may have appeared, or been replaced.
                self.aim();
            }
            let changed = changed | self.take_rings();
            let signals = self.take_signals();
            let is_over = limit.is_some_and(|limit| asked.elapsed() >= limit);
            if changed || is_over || !signals.is_empty() {
                return Ok(Wake { signals, changed: changed || is_polling });
            }
        }
    }

    fn take_rings(&mut self) -> bool {
        let heard = self.bell.as_mut().map(|bell| bell.read(&mut [0; 256]));
        // A bell whose other end is closed would be readable for ever.
        self.bell.take_if(|_| matches!(heard, Some(Ok(0))));
        matches!(heard, Some(Ok(_)))
    }

    fn take_signals(&mut self) -> Vec<Signal> {
        let named = |number| CAUGHT.into_iter().find(|signal| signal.raw().as_raw() == number);
        self.signals.iter_mut().flat_map(SignalDelivery::pending).filter_map(named).collect()
    }
}
