//! The daemon's own variables. It keeps only those listed here, because whoever starts it may be a
//! seat or an agent with secrets of its own. Seats get their variables from the store.

use std::path::Path;
use std::process::Command;

use rig_core::{Loopback, is_login_variable};
use rig_home::Home;
use rig_model::Env;

/// Enough to find tmux, and for an alert to pass a proxy. The variables of the login session are
/// kept too, for the seats that the daemon restores and for an alert to reach a desktop.
const KEPT: &[&str] = &[
    "ALL_PROXY",
    "HOME",
    "HTTPS_PROXY",
    "HTTP_PROXY",
    "LANG",
    "LC_ALL",
    "LOGNAME",
    "NO_PROXY",
    "PATH",
    "RIG_CRASH_AT",
    "RIG_CRASH_LOG",
    "TMPDIR",
    "TZ",
    "USER",
    crate::clock::SPEED_VARIABLE,
];
const SYSTEM_FOLDERS: [&str; 3] = ["/usr/local/bin", "/usr/bin", "/bin"];

/// What a process needs to find this home, its key and tmux, from any folder.
pub(crate) fn essentials(home: &Home, caller: &Env) -> Env {
    let mut folders = Vec::new();
    for folder in caller.get("PATH").unwrap_or_default().split(':').chain(SYSTEM_FOLDERS) {
        if folder.starts_with('/') && !folders.contains(&folder) {
            folders.push(folder);
        }
    }
    let mut env = Env::default();
    env.set("PATH", folders.join(":"));
    env.set("RIG_HOME", home.root().to_string_lossy());
    env.set("XDG_CONFIG_HOME", home.config_base().to_string_lossy());
    env
}

pub(crate) fn for_daemon(home: &Home, caller: &Env) -> Env {
    let mut env = caller.clone();
    env.0.retain(|name, _| KEPT.contains(&name.to_uppercase().as_str()) || is_login_variable(name));
    env.overlay(&essentials(home, caller));
    env
}

/// The arguments of `rig daemon VERB`.
pub(crate) fn arguments(verb: &str, metrics: Option<Loopback>) -> Vec<String> {
    let flag = metrics.map(|address| format!("--metrics={address}"));
    ["daemon".to_owned(), verb.to_owned()].into_iter().chain(flag).collect()
}

/// Runs in `/`, so that the daemon never stops a disk from being unmounted.
pub(crate) fn command(program: &Path, env: &Env) -> Command {
    let mut command = Command::new(program);
    command.env_clear().envs(&env.0).current_dir("/");
    command
}
