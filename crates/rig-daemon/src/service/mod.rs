//! Has the system's service manager start the daemon at boot.

mod launchd;
mod systemd;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use rig_core::Loopback;
use rig_home::{At, Home, crash_point, create_private_dir, write_durable};
use rig_host::process::run_with_deadline;
use rig_model::Env;
use schemars::JsonSchema;
use serde::Serialize;

use crate::error::Error;
use crate::{control, environment};

const PATIENCE: Duration = Duration::from_secs(30);
const MANAGER: &dyn Manager =
    if cfg!(target_os = "macos") { &launchd::Launchd } else { &systemd::Systemd };

trait Manager {
    /// Where it looks for the service of this name, below the user's home or config folder.
    fn path(&self, name: &str, user_home: &Path, config_base: &Path) -> PathBuf;
    fn text(&self, name: &str, argv: &[String], env: &Env) -> String;
    /// Has it start at boot. If it cannot be reached, nothing has changed.
    fn enable(&self, path: &Path) -> Result<(), Error>;
    fn start(&self, path: &Path) -> Result<(), Error>;
    /// Stops it, and has it start no more.
    fn disable(&self, path: &Path) -> Result<(), Error>;
    /// What else it takes for the daemon to start at boot, before anyone logs in.
    fn caveat(&self) -> Option<String>;
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Service {
    pub path: PathBuf,
    /// The systemd unit or the launchd agent.
    pub text: String,
    /// False when it was only printed.
    pub installed: bool,
    pub warnings: Vec<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Uninstalled {
    pub path: PathBuf,
    /// False if there was none.
    pub removed: bool,
    pub warnings: Vec<String>,
}

/// One for each home, however its path is spelt, and whether or not it exists yet.
fn name(home: &Home) -> String {
    let root = home.root();
    let real = root.ancestors().find_map(|there| {
        Some(there.canonicalize().ok()?.join(root.strip_prefix(there).ok()?).components().collect())
    });
    let real: PathBuf = real.unwrap_or_else(|| root.to_owned());
    format!("rig-{}", &blake3::hash(real.as_os_str().as_encoded_bytes()).to_hex()[..12])
}

fn path(home: &Home, caller: &Env) -> PathBuf {
    let user_home = caller.get("HOME").map(PathBuf::from).or_else(std::env::home_dir);
    MANAGER.path(&name(home), &user_home.unwrap_or_default(), home.config_base())
}

pub(crate) fn installed(home: &Home, caller: &Env) -> Option<PathBuf> {
    Some(path(home, caller)).filter(|path| path.exists())
}

/// What [`install`] would write. It changes nothing.
pub fn describe(home: &Home, caller: &Env, metrics: Option<Loopback>) -> Service {
    let mut argv = vec![home.program().to_string_lossy().into_owned()];
    argv.extend(environment::arguments("run", metrics));
    let text = MANAGER.text(&name(home), &argv, &environment::essentials(home, caller));
    Service { path: path(home, caller), text, installed: false, warnings: Vec::new() }
}

/// Safe to repeat. A daemon that is running makes way for the service.
pub fn install(home: &Home, caller: &Env, metrics: Option<Loopback>) -> Result<Service, Error> {
    control::prepare(home)?;
    let service = describe(home, caller, metrics);
    let (path, is_new) = (&service.path, !service.path.exists());
    create_private_dir(path.parent().unwrap_or(path))?;
    write_durable(path, service.text.as_bytes())?;
    crash_point("service.written");
    if let Err(refusal) = MANAGER.enable(path) {
        if is_new {
            std::fs::remove_file(path).at("remove", path)?;
        }
        return Err(refusal);
    }
    control::stop(home)?;
    MANAGER.start(path)?;
    control::wait_for(home, None)?;
    Ok(Service { installed: true, warnings: Vec::from_iter(MANAGER.caveat()), ..service })
}

pub fn uninstall(home: &Home, caller: &Env) -> Result<Uninstalled, Error> {
    let path = path(home, caller);
    if !path.exists() {
        return Ok(Uninstalled { path, removed: false, warnings: Vec::new() });
    }
    let refusal = MANAGER.disable(&path).err();
    std::fs::remove_file(&path).at("remove", &path)?;
    let warning =
        refusal.map(|error| format!("{error}; `rig daemon stop` ends a daemon that still runs"));
    Ok(Uninstalled { path, removed: true, warnings: Vec::from_iter(warning) })
}

/// Runs one of the manager's programs, and gives what it printed.
fn ask(program: &str, arguments: &[&str]) -> Result<String, Error> {
    let mut command = Command::new(program);
    command.args(arguments);
    let problem = match run_with_deadline(command, &[], PATIENCE) {
        Ok(output) if output.status.success() => {
            return Ok(String::from_utf8_lossy(&output.stdout).trim().to_owned());
        }
        Ok(output) if output.stderr.is_empty() => output.status.to_string(),
        Ok(output) => String::from_utf8_lossy(&output.stderr).trim().to_owned(),
        Err(error) => error.to_string(),
    };
    Err(Error::ServiceManager { command: format!("{program} {}", arguments.join(" ")), problem })
}

fn user_id() -> u32 {
    rustix::process::getuid().as_raw()
}
