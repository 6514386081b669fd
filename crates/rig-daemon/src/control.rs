//! Starting and stopping the daemon from another process.

use std::process::{Child, Stdio};
use std::time::{Duration, Instant};

use rig_core::{AlertSettings, DaemonConfig, Loopback};
use rig_home::Home;
use rig_host::{Signal, Tmux, process};
use rig_model::Env;
use rig_store::Store;
use schemars::JsonSchema;
use serde::Serialize;

use crate::error::Error;
use crate::heartbeat::{self, Heartbeat};
use crate::{environment, log, metrics};

const START_TIMEOUT: Duration = Duration::from_secs(30);
/// Longer than the daemon waits for an alert that is being sent.
const STOP_TIMEOUT: Duration = Duration::from_secs(20);
const POLL: Duration = Duration::from_millis(10);

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Started {
    pub pid: u32,
    pub already_running: bool,
    /// Where it serves metrics.
    pub metrics: Option<std::net::SocketAddr>,
    pub warnings: Vec<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Stopped {
    pub was_running: bool,
}

/// Starts a daemon in the background, unless there is one.
pub fn start(home: &Home, caller: &Env, metrics: Option<Loopback>) -> Result<Started, Error> {
    if let Some(daemon) = heartbeat::running_daemon(home) {
        let served = Heartbeat::read(home).and_then(|heartbeat| heartbeat.metrics);
        let mut warnings = Vec::new();
        if metrics.is_some_and(|asked| Some(asked.0) != served) {
            warnings.push("--metrics was not applied, since the daemon was running; `rig daemon stop` it first".into());
        }
        return Ok(Started { pid: daemon.pid, already_running: true, metrics: served, warnings });
    }
    if let Some(address) = metrics.or(prepare(home)?.metrics) {
        metrics::listen(address)?;
    }
    let child = spawn(home, caller, metrics)?;
    let Heartbeat { process, metrics, .. } = wait_until_running(home, child)?;
    Ok(Started { pid: process.pid, already_running: false, metrics, warnings: Vec::new() })
}

/// Makes the home ready. Mistakes in the config fail here, since the daemon could only log them.
pub(crate) fn prepare(home: &Home) -> Result<DaemonConfig, Error> {
    let config = DaemonConfig::read(home)?;
    AlertSettings::read(home)?;
    Store::open(home)?;
    home.link_program()?;
    Ok(config)
}

/// Returns `None` if tmux started the daemon, which is then not a child of this process.
fn spawn(home: &Home, caller: &Env, metrics: Option<Loopback>) -> Result<Option<Child>, Error> {
    let env = environment::for_daemon(home, caller);
    // When a seat stops, its launcher ends every process that the seat started, even a detached
    // one. So from inside a seat, tmux is asked to start the daemon.
    if caller.get(rig_seat::LAUNCH_VARIABLE).is_some() {
        let mut words = vec!["env".to_owned(), "-i".to_owned()];
        let shown = environment::sealed(home, env.clone())?;
        words.extend(shown.0.iter().map(|(name, value)| format!("{name}={value}")));
        // `env` would take a path with `=` in it for one more variable.
        words.extend(["/bin/sh", "-c", r#"exec "$0" "$@""#].map(str::to_owned));
        words.push(home.program().to_string_lossy().into_owned());
        words.extend(environment::arguments("start", metrics));
        let line = shlex::try_join(words.iter().map(String::as_str));
        if line.is_ok_and(|line| Tmux::new(home).run_outside_seats(&line).is_ok()) {
            return Ok(None);
        }
    }
    let mut command = environment::command(&home.program(), &env);
    command
        .args(environment::arguments("run", metrics))
        .stdout(Stdio::null())
        .stderr(Stdio::null());
    process::spawn_detached(command).map(Some).map_err(Error::system("start the daemon"))
}

pub(crate) fn wait_until_running(
    home: &Home,
    mut child: Option<Child>,
) -> Result<Heartbeat, Error> {
    let started = Instant::now();
    loop {
        if let Some(heartbeat) = Heartbeat::read(home) {
            return Ok(heartbeat);
        }
        // A child that has ended may have lost the lock to another daemon, which is still starting.
        let has_ended = child.as_mut().is_some_and(|child| matches!(child.try_wait(), Ok(Some(_))));
        if (has_ended && heartbeat::running_daemon(home).is_none())
            || started.elapsed() > START_TIMEOUT
        {
            return Err(Error::NotStarted { log: log::path(home) });
        }
        std::thread::sleep(POLL);
    }
}

/// Ends the daemon. Seats and running jobs carry on.
pub fn stop(home: &Home) -> Result<Stopped, Error> {
    let Some(daemon) = heartbeat::running_daemon(home) else {
        return Ok(Stopped { was_running: false });
    };
    for signal in [Signal::Terminate, Signal::Kill] {
        process::signal(&daemon, signal).map_err(Error::system("signal the daemon"))?;
        if process::wait_until_gone(std::slice::from_ref(&daemon), STOP_TIMEOUT).is_empty() {
            return Ok(Stopped { was_running: true });
        }
    }
    Err(Error::NotStopped(daemon.pid))
}
