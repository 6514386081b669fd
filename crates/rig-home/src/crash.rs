//! Named places where a test can kill the process, to show that each durable step is safe.

/// Marks a durable step. A release build compiles this to nothing.
///
/// In a debug build, `RIG_CRASH_AT=name` makes the process SIGKILL itself here, and
/// `RIG_CRASH_LOG=file` lists every point that is passed.
#[inline]
pub fn crash_point(name: &'static str) {
    #[cfg(debug_assertions)]
    {
        use std::io::Write;

        use rustix::process::{Signal, getpid, kill_process};

        if let Some(log) = std::env::var_os("RIG_CRASH_LOG")
            && let Ok(mut log) = std::fs::File::options().create(true).append(true).open(log)
        {
            let _ = log.write_all(format!("{name}\n").as_bytes());
        }
        if std::env::var("RIG_CRASH_AT").is_ok_and(|wanted| wanted == name) {
            let _ = kill_process(getpid(), Signal::KILL);
        }
    }
    let _ = name;
}
