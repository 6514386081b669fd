//! The calls that differ between Linux and macOS. All of the project's `unsafe` is in this folder.

#[cfg(target_os = "linux")]
mod linux;
#[cfg(target_os = "macos")]
mod macos;
mod unix;

#[cfg(target_os = "linux")]
use linux as system;
#[cfg(target_os = "macos")]
use macos as system;
pub(super) use system::{
    FolderWatch, boot_id, command_line, entry, environment_if_own_user, executable, exit_handle,
    lock_takers, open_files, pids, send, working_directory,
};
pub use system::{become_subreaper, sync_files};
pub(super) use unix::{as_pid, start_in_foreground, start_in_new_session};
