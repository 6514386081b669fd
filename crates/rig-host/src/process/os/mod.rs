//! The calls that differ between Linux and macOS. All of the project's `unsafe` is in this folder.

#[cfg(target_os = "linux")]
mod linux;
#[cfg(target_os = "linux")]
mod linux_events;
#[cfg(target_os = "macos")]
mod macos;
#[cfg(target_os = "macos")]
mod macos_events;
#[cfg(any(target_os = "macos", test))]
mod start_strings;
mod unix;

#[cfg(test)]
pub(super) use events::Kqueue;
pub(super) use events::{SystemWatch, adopt_orphans_or_watch_forks, exit_handle};
pub use system::{HAS_SUBREAPER, file_system_type, start_time, sync_files};
pub(super) use system::{
    boot_id, command_line, entry, environment_if_own_user, executable, lock_takers, open_files,
    pids, send, working_directory,
};
pub(super) use unix::{as_pid, session_of, start_in_foreground, start_in_new_session};
#[cfg(target_os = "linux")]
use {linux as system, linux_events as events};
#[cfg(target_os = "macos")]
use {macos as system, macos_events as events};
