//! Installs the daemon as a service that starts at boot.

mod launchd;
mod manager;
mod systemd;

use std::path::PathBuf;

use rig_core::Loopback;
use rig_home::{At, Home, crash_point, create_private_dir, parent_dir, write_durable};
use rig_model::Env;
use schemars::JsonSchema;
use serde::Serialize;

use self::manager::ServiceManager;
use crate::error::Error;
use crate::{control, environment};

const MANAGER: &dyn ServiceManager =
    if cfg!(target_os = "macos") { &launchd::Launchd } else { &systemd::Systemd };

#[derive(Debug, Serialize, JsonSchema)]
#[schemars(rename = "Service")]
pub struct ServiceUnit {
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

/// The service's name. A home always gets the same one, however its path is spelt and whether or
/// not it exists yet.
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

pub(crate) fn installed_path(home: &Home, caller: &Env) -> Option<PathBuf> {
    Some(path(home, caller)).filter(|path| path.exists())
}

/// What [`install`] would write. It changes nothing.
pub fn describe(home: &Home, caller: &Env, metrics: Option<Loopback>) -> ServiceUnit {
    let env = environment::without_logins(environment::essentials(home, caller));
    unit(home, caller, metrics, &env)
}

fn unit(home: &Home, caller: &Env, metrics: Option<Loopback>, env: &Env) -> ServiceUnit {
    let mut argv = vec![home.program().to_string_lossy().into_owned()];
    argv.extend(environment::arguments("run", metrics));
    let text = MANAGER.text(&name(home), &argv, env);
    ServiceUnit { path: path(home, caller), text, installed: false, warnings: Vec::new() }
}

/// Safe to repeat. A running daemon is stopped, and the service takes its place.
pub fn install(home: &Home, caller: &Env, metrics: Option<Loopback>) -> Result<ServiceUnit, Error> {
    control::prepare(home)?;
    let env = environment::sealed(home, environment::essentials(home, caller))?;
    let service = unit(home, caller, metrics, &env);
    let (path, is_new) = (&service.path, !service.path.exists());
    create_private_dir(parent_dir(path))?;
    write_durable(path, service.text.as_bytes())?;
    crash_point("service.written");
    if let Err(error) = MANAGER.enable(path) {
        if is_new {
            std::fs::remove_file(path).at("remove", path)?;
        }
        return Err(error);
    }
    control::stop(home)?;
    MANAGER.start(path)?;
    control::wait_until_running(home, None)?;
    Ok(ServiceUnit { installed: true, warnings: Vec::from_iter(MANAGER.boot_warning()), ..service })
}

pub fn uninstall(home: &Home, caller: &Env) -> Result<Uninstalled, Error> {
    let path = path(home, caller);
    if !path.exists() {
        return Ok(Uninstalled { path, removed: false, warnings: Vec::new() });
    }
    let error = MANAGER.disable(&path).err();
    std::fs::remove_file(&path).at("remove", &path)?;
    let warning =
        error.map(|error| format!("{error}; `rig daemon stop` ends a daemon that still runs"));
    Ok(Uninstalled { path, removed: true, warnings: Vec::from_iter(warning) })
}
