//! Processes, always named by boot, pid and start time, so that a reused pid is a stranger.

mod child;
mod inspect;
mod os;
mod signal;
mod table;
mod waiter;

use std::io;
use std::os::fd::BorrowedFd;
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec};
use rustix::io::Errno;

pub use child::{Reaped, reap, run_with_deadline, spawn_detached, spawn_foreground};
pub use inspect::{
    OpenFile, command_line, current, descends_from, entry, executable, identify, is_foreground,
    lineage, lock_holders, locks_namesake, name, open_files, open_files_where, parent, presence,
    variable, with_variable, with_variable_among, working_directory,
};
pub use os::{become_subreaper, sync_files};
pub use rig_home::{free_space, is_short_of_room};
pub use signal::{Signal, signal, signal_all, wait_until_gone};
pub use table::{Entry, Table};
pub use waiter::{Waiter, Wake};

fn readable(fd: BorrowedFd<'_>) -> PollFd<'_> {
    PollFd::from_borrowed_fd(fd, PollFlags::IN)
}

/// Blocks until something may have happened. Callers look for themselves what it was.
fn poll(fds: &mut [PollFd<'_>], timeout: Option<Duration>) -> io::Result<()> {
    let timeout = timeout.and_then(|timeout| Timespec::try_from(timeout).ok());
    match rustix::event::poll(fds, timeout.as_ref()) {
        Ok(_) | Err(Errno::INTR) => Ok(()),
        Err(error) => Err(error.into()),
    }
}

fn as_pid(pid: u32) -> io::Result<rustix::process::Pid> {
    let pid = i32::try_from(pid).ok().and_then(rustix::process::Pid::from_raw);
    pid.ok_or_else(|| Errno::SRCH.into())
}
