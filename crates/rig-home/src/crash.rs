//! Named points at which a test can kill the process, to show that each durable step is safe, or
//! pause it, to force a race.

/// Marks a durable step. A release build compiles this to nothing.
///
/// In a debug build, `RIG_CRASH_AT=name` makes the process SIGKILL itself here. That cannot reach
/// a launcher, which gets no variables and is running before a test chooses its point. So tests can
/// also create the folder `$RIG_HOME.crash`, and use these files in it:
///
/// - `passed` lists every point that any process has passed.
/// - `NAME` kills the first process to reach that point, which leaves its pid in `victim`.
/// - `NAME.pause` pauses the first process to reach that point. The process renames the file to
///   `NAME.paused`, and continues once the test removes it.
#[inline]
pub fn crash_point(name: &'static str) {
    #[cfg(debug_assertions)]
    debug::pass(name);
    let _ = name;
}

#[cfg(debug_assertions)]
mod debug {
    use std::io::Write;
    use std::path::PathBuf;
    use std::time::Duration;
    use std::{env, fs};

    use rustix::process::{Signal, getpid, kill_process};

    const PAUSE_POLL: Duration = Duration::from_millis(5);

    pub(super) fn pass(name: &str) {
        if let Some(folder) = folder() {
            let paused = folder.join(format!("{name}.paused"));
            let is_held = fs::rename(folder.join(format!("{name}.pause")), &paused).is_ok();
            while is_held && paused.exists() {
                std::thread::sleep(PAUSE_POLL);
            }
        }
        let is_armed = folder().is_some_and(|folder| {
            let log = fs::File::options().create(true).append(true).open(folder.join("passed"));
            log.and_then(|mut log| log.write_all(format!("{name}\n").as_bytes())).is_ok()
                && fs::remove_file(folder.join(name)).is_ok()
                && fs::write(folder.join("victim"), std::process::id().to_string()).is_ok()
        });
        if is_armed || env::var("RIG_CRASH_AT").is_ok_and(|wanted| wanted == name) {
            let _ = kill_process(getpid(), Signal::KILL);
        }
    }

    fn folder() -> Option<PathBuf> {
        // A launcher is called as `$RIG_HOME/bin/rig`.
        let called_from = || {
            let program = PathBuf::from(env::args_os().next()?);
            if !program.ends_with("bin/rig") {
                return None;
            }
            Some(program.ancestors().nth(2)?.into())
        };
        let mut folder = env::var_os("RIG_HOME").or_else(called_from)?;
        folder.push(".crash");
        Some(folder.into())
    }
}
