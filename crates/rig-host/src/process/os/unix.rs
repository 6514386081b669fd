//! The steps between fork and exec, which are the same on Linux and macOS.
#![allow(unsafe_code, reason = "std has no safe way to act between fork and exec")]

use std::os::unix::process::CommandExt;
use std::process::Command;

pub(crate) fn start_in_new_session(command: &mut Command) {
    // SAFETY: setsid is async-signal-safe, and the closure allocates nothing.
    unsafe { command.pre_exec(|| Ok(rustix::process::setsid().map(drop)?)) };
}

/// The child takes the terminal itself, so that it cannot read it before it has it.
pub(crate) fn start_in_foreground(command: &mut Command) {
    const STANDARD_SIGNALS: std::ops::Range<libc::c_int> = 1..32;
    // SAFETY: these calls are async-signal-safe, and their only pointer is to a local.
    unsafe {
        command.pre_exec(|| {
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
