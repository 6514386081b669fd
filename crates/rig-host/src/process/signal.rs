//! Signalling processes and waiting for their end.

use std::io;
use std::os::fd::AsFd;
use std::time::{Duration, Instant};

use rig_model::{Presence, ProcessId};
use rustix::io::Errno;
use rustix::process::Signal as Raw;

use super::inspect::{look_up, presence};
use super::os;
use super::poll::{EXIT_POLL, poll, readable};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Signal {
    Child,
    Terminate,
    Hangup,
    Interrupt,
    Quit,
    /// `SIGUSR1`, which asks a process to check for new work.
    Wake,
    Kill,
    Stop,
    Continue,
}

impl Signal {
    pub(super) fn raw(self) -> Raw {
        match self {
            Self::Child => Raw::CHILD,
            Self::Terminate => Raw::TERM,
            Self::Hangup => Raw::HUP,
            Self::Interrupt => Raw::INT,
            Self::Quit => Raw::QUIT,
            Self::Wake => Raw::USR1,
            Self::Kill => Raw::KILL,
            Self::Stop => Raw::STOP,
            Self::Continue => Raw::CONT,
        }
    }
}

/// False if the process was gone already. Whoever has its pid now is left alone.
pub fn signal(process: &ProcessId, signal: Signal) -> io::Result<bool> {
    // The handle pins whoever has the pid now, so the check below holds until the signal is sent.
    let handle = os::exit_handle(process.pid).ok();
    if look_up(process)?.is_none() {
        return Ok(false);
    }
    match os::send(os::as_pid(process.pid)?, handle, signal.raw()) {
        Ok(()) => Ok(true),
        Err(Errno::SRCH) => Ok(false),
        Err(error) => Err(error.into()),
    }
}

/// Ignores failures: [`wait_until_gone`] reports a process that could not be signalled.
pub fn signal_all(processes: &[ProcessId], to_send: Signal) {
    for process in processes {
        let _ = signal(process, to_send);
    }
}

/// Returns the processes that are not known to be gone after `timeout`.
pub fn wait_until_gone(processes: &[ProcessId], timeout: Duration) -> Vec<ProcessId> {
    let started_at = Instant::now();
    let survives = |process: &&ProcessId| loop {
        let handle = os::exit_handle(process.pid).ok();
        let left = timeout.saturating_sub(started_at.elapsed());
        match presence(process) {
            Presence::Gone => break false,
            _ if left.is_zero() => break true,
            _ => {}
        }
        let waited = handle.map(|handle| poll(&mut [readable(handle.as_fd())], Some(left)));
        if !matches!(waited, Some(Ok(()))) {
            std::thread::sleep(left.min(EXIT_POLL));
        }
    };
    processes.iter().filter(survives).cloned().collect()
}
