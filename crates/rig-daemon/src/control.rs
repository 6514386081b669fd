//! Starting and stopping the daemon from another process.

use std::process::{Child, Stdio};
use std::time::{Duration, Instant};

use rig_core::{AlertSettings, Loopback};
use rig_home::Home;
use rig_host::{Signal, Tmux, process};
use rig_model::Env;
use rig_store::Store;
use schemars::JsonSchema;
use serde::Serialize;

use crate::error::Error;
use crate::vitals::Vitals;
use crate::{environment, log, metrics, vitals};
use rig_core::DaemonConfig;

const START_PATIENCE: Duration = Duration::from_secs(30);
/// Longer than the daemon waits for an alert that is on its way out.
const STOP_PATIENCE: Duration = Duration::from_secs(20);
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
    if let Some(daemon) = vitals::daemon(home) {
        let serves = Vitals::read(home).and_then(|vitals| vitals.metrics);
        let ignored = metrics.filter(|asked| Some(asked.0) != serves).map(|_| {
            "--metrics was not applied, since the daemon was running; `rig daemon stop` it first".into()
        });
        let warnings = ignored.into_iter().collect();
        return Ok(Started { pid: daemon.pid, already_running: true, metrics: serves, warnings });
    }
    if let Some(address) = metrics.or(prepare(home)?.metrics) {
        metrics::listen(address)?;
    }
    let child = spawn(home, caller, metrics)?;
    let Vitals { process, metrics, .. } = wait_for(home, child)?;
    Ok(Started { pid: process.pid, already_running: false, metrics, warnings: Vec::new() })
}

/// Makes the home ready, and refuses what a daemon could only complain of in its log.
pub(crate) fn prepare(home: &Home) -> Result<DaemonConfig, Error> {
    let config = DaemonConfig::read(home)?;
    AlertSettings::read(home)?;
    Store::open(home)?;
    home.link_program()?;
    Ok(config)
}

/// `None` if the daemon is no child of this process.
fn spawn(home: &Home, caller: &Env, metrics: Option<Loopback>) -> Result<Option<Child>, Error> {
    let env = environment::of_daemon(home, caller);
    // A launcher ends all that its seat started, however well that has detached itself.
    if caller.get(rig_seat::LAUNCH_VARIABLE).is_some() {
        let mut words = vec!["env".to_owned(), "-i".to_owned()];
        words.extend(env.0.iter().map(|(name, value)| format!("{name}={value}")));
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

pub(crate) fn wait_for(home: &Home, mut child: Option<Child>) -> Result<Vitals, Error> {
    let asked = Instant::now();
    loop {
        if let Some(vitals) = Vitals::read(home) {
            return Ok(vitals);
        }
        // One that has ended may have lost to another, which is then on its way.
        let has_ended = child.as_mut().is_some_and(|child| matches!(child.try_wait(), Ok(Some(_))));
        if (has_ended && vitals::daemon(home).is_none()) || asked.elapsed() > START_PATIENCE {
            return Err(Error::NotStarted { log: log::path(home) });
        }
        std::thread::sleep(POLL);
    }
}

/// Ends the daemon, and nothing else.
pub fn stop(home: &Home) -> Result<Stopped, Error> {
    let Some(daemon) = vitals::daemon(home) else { return Ok(Stopped { was_running: false }) };
    for signal in [Signal::Terminate, Signal::Kill] {
        process::signal(&daemon, signal).map_err(Error::system("signal the daemon"))?;
        if process::wait_until_gone(std::slice::from_ref(&daemon), STOP_PATIENCE).is_empty() {
            return Ok(Stopped { was_running: true });
        }
    }
    Err(Error::NotStopped(daemon.pid))
}
