//! What is the same on Linux and macOS.
#![allow(unsafe_code, reason = "std has no safe way to act between fork and exec")]

use std::io;
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::sync::OnceLock;

use rustix::io::Errno;
use rustix::process::{Resource, Rlimit};

pub(crate) fn start_in_new_session(command: &mut Command) {
    // SAFETY: setsid is async-signal-safe, and the closure allocates nothing.
    unsafe { command.pre_exec(|| Ok(rustix::process::setsid().map(drop)?)) };
}

/// The child takes the terminal itself, so that it cannot read it before it has it.
pub(crate) fn start_in_foreground(command: &mut Command, open_files: Option<Rlimit>) {
    const STANDARD_SIGNALS: std::ops::Range<libc::c_int> = 1..32;
    // SAFETY: these calls are async-signal-safe, and their only pointer is to a local.
    unsafe {
        command.pre_exec(move || {
            if let Some(limit) = open_files {
                let _ = rustix::process::setrlimit(Resource::Nofile, limit);
            }
            libc::signal(libc::SIGTTOU, libc::SIG_IGN);
            // Fails harmlessly where there is no terminal.
            libc::tcsetpgrp(libc::STDIN_FILENO, libc::getpid());
            for signal in STANDARD_SIGNALS {
                libc::signal(signal, libc::SIG_DFL);
            }
            let mut none = std::mem::zeroed();
            libc::sigemptyset(&mut none);
            libc::sigprocmask(libc::SIG_SETMASK, &none, std::ptr::null_mut());
            Ok(())
        })
    };
}

pub(crate) fn as_pid(pid: u32) -> io::Result<rustix::process::Pid> {
    let pid = i32::try_from(pid).ok().and_then(rustix::process::Pid::from_raw);
    pid.ok_or_else(|| Errno::SRCH.into())
}

/// The pid of the process that began its session.
pub(crate) fn session_of(pid: u32) -> Option<u32> {
    // SAFETY: it takes no pointer. rustix's wrapper does not allow for the 0 of a kernel thread.
    let session = unsafe { libc::getsid(as_pid(pid).ok()?.as_raw_pid()) };
    u32::try_from(session).ok().filter(|session| *session != 0)
}

/// The boot's id, which `read` is asked for only until it has once succeeded.
pub(super) fn cached_boot_id(read: fn() -> io::Result<String>) -> io::Result<&'static str> {
    static BOOT: OnceLock<String> = OnceLock::new();
    if let Some(boot) = BOOT.get() {
        return Ok(boot);
    }
    let boot = read()?;
    Ok(BOOT.get_or_init(|| boot))
}

/// Splits strings that each end in a zero byte.
pub(super) fn split_strings(bytes: &[u8]) -> impl Iterator<Item = String> {
    let ended = bytes.split_inclusive(|byte| *byte == 0);
    ended.map(|text| String::from_utf8_lossy(text.strip_suffix(&[0]).unwrap_or(text)).into_owned())
}
