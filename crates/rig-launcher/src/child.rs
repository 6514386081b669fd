//! Starts the seat's program, stops it, and ends whatever it leaves behind.

use std::io::ErrorKind;
use std::process::Command;
use std::time::{Duration, Instant};

use rig_host::{Signal, process};
use rig_model::{Env, Explain, FailureReason};
use rig_seat::{LAUNCH_VARIABLE, LaunchFile, LiveStatus, RUN_DIR_VARIABLE, RunDir};

/// How long the runtime has to save its state and exit, once it is asked to.
const RUNTIME_GRACE: Duration = Duration::from_secs(4);
/// How long the processes that it left behind have, first after SIGTERM and then after SIGKILL.
const LEFTOVER_GRACE: Duration = Duration::from_secs(1);
/// What tmux sets in a pane, and the runtime needs to drive its terminal.
const PANE_VARIABLES: &[&str] =
    &["TERM", "TERM_PROGRAM", "TERM_PROGRAM_VERSION", "TMUX", "TMUX_PANE"];

/// Why the seat's program was not started.
pub(crate) struct StartError {
    pub fault: FailureReason,
    pub detail: String,
}

impl StartError {
    pub(crate) fn new(fault: FailureReason, detail: impl Into<String>) -> Self {
        Self { fault, detail: detail.into() }
    }

    pub(crate) fn caused_by(error: impl Explain) -> Self {
        Self::new(FailureReason::LaunchError, format!("{error}. {}", error.hint()))
    }
}

/// Returns the child's pid.
pub(crate) fn spawn(launch: &LaunchFile, run_dir: &RunDir, env: &Env) -> Result<u32, StartError> {
    let LaunchFile { record, argv, .. } = launch;
    if !record.cwd.is_dir() {
        let detail = format!("its folder {} does not exist", record.cwd.display());
        return Err(StartError::new(FailureReason::FolderMissing, detail));
    }
    let Some((program, arguments)) = argv.split_first() else {
        return Err(StartError::new(FailureReason::LaunchError, "it has no command"));
    };
    let mut command = Command::new(program);
    command
        .args(arguments)
        .current_dir(&record.cwd)
        .env_clear()
        .envs(PANE_VARIABLES.iter().filter_map(|name| Some((name, std::env::var_os(name)?))))
        .envs(&env.0)
        .env("PWD", &record.cwd)
        .env(LAUNCH_VARIABLE, record.id.as_str())
        .env(RUN_DIR_VARIABLE, run_dir.path());
    process::spawn_foreground(command).map_err(|error| {
        let fault = match error.kind() {
            ErrorKind::NotFound => FailureReason::ProgramMissing,
            _ => FailureReason::LaunchError,
        };
        StartError::new(fault, format!("cannot run {program}: {error}"))
    })
}

pub(crate) fn stop(launch: &LaunchFile, status: &LiveStatus) {
    // An interactive shell ignores SIGTERM.
    let signal = if launch.is_interactive_shell { Signal::Hangup } else { Signal::Terminate };
    let mut targets: Vec<_> = status.runtime.iter().chain(&status.child).cloned().collect();
    targets.dedup();
    process::signal_all(&targets, signal);
    process::wait_until_gone(&targets, RUNTIME_GRACE);
}

/// Ends all that descends from this launcher, orphans included.
pub(crate) fn end_leftovers() {
    let mut signal = Signal::Terminate;
    let deadline = Instant::now() + LEFTOVER_GRACE * 3;
    loop {
        let left = process::offspring();
        if (left.is_empty() && !process::reap().has_children) || Instant::now() >= deadline {
            return;
        }
        process::signal_all(&left, signal);
        process::wait_until_gone(&left, LEFTOVER_GRACE);
        signal = Signal::Kill;
    }
}
