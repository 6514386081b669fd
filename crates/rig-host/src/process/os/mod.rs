//! What each system does its own way. All of the project's `unsafe` is in this folder.

#[cfg(target_os = "linux")]
mod linux;
#[cfg(target_os = "macos")]
mod macos;
mod unix;

use std::io;
use std::sync::OnceLock;

#[cfg(target_os = "linux")]
use linux as system;
#[cfg(target_os = "macos")]
use macos as system;
pub(super) use system::{
    FolderWatch, command_line, entry, executable, exit_handle, lock_takers, open_files,
    own_users_environment, pids, send, working_directory,
};
pub use system::{become_subreaper, sync_files};
pub(super) use unix::{start_in_foreground, start_in_new_session};

pub(super) fn boot_id() -> io::Result<&'static str> {
    static BOOT: OnceLock<String> = OnceLock::new();
    if let Some(boot) = BOOT.get() {
        return Ok(boot);
    }
    let boot = system::read_boot_id()?;
    Ok(BOOT.get_or_init(|| boot))
}

/// Splits strings that each end in a zero byte.
fn strings(bytes: &[u8]) -> impl Iterator<Item = String> {
    let ended = bytes.split_inclusive(|byte| *byte == 0);
    ended.map(|text| String::from_utf8_lossy(text.strip_suffix(&[0]).unwrap_or(text)).into_owned())
}
