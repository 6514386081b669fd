//! The daemon's own variables. It keeps only those listed here, because whoever starts it may be a
//! seat or an agent with secrets of its own. Seats get their variables from the store.

use std::path::Path;
use std::process::Command;

use rig_core::{DaemonCore, Loopback, is_login_variable};
use rig_home::{Home, Key, Sealed};
use rig_model::Env;

use crate::error::Error;
use crate::network::{CERTIFICATE_VARIABLES, proxy_variables};

/// Enough to find tmux. The variables of the login session are kept too, for the seats that the
/// daemon restores and for an alert to reach a desktop.
const KEPT: &[&str] = &[
    "HOME",
    "LANG",
    "LC_ALL",
    "LOGNAME",
    "PATH",
    "RIG_CRASH_AT",
    "RIG_CRASH_LOG",
    "TMPDIR",
    "TZ",
    "USER",
    crate::clock::SPEED_VARIABLE,
];
const SYSTEM_FOLDERS: [&str; 3] = ["/usr/local/bin", "/usr/bin", "/bin"];
/// Starts a value that is sealed. No proxy has this scheme, so one that cannot be opened is an
/// error, and not a way round the proxy.
const SEALED: &str = "sealed://";

/// What a process needs to find this home, its key, tmux and the network, from any folder.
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
    for (name, value) in proxy_variables().filter_map(|name| Some((name, caller.get(name)?))) {
        env.set(name, value);
    }
    for name in CERTIFICATE_VARIABLES {
        let paths = caller.get(name).into_iter().flat_map(std::env::split_paths);
        let absolute = paths.filter_map(|path| std::path::absolute(path).ok());
        if let Some(value) = std::env::join_paths(absolute).ok().filter(|it| !it.is_empty()) {
            env.set(name, value.to_string_lossy());
        }
    }
    env
}

/// The addresses of proxies that have a login in them.
fn logins(env: &mut Env) -> impl Iterator<Item = &mut String> {
    let is_proxy = |name: &str| proxy_variables().any(|it| it == name);
    let found = env.0.iter_mut().filter(move |(name, value)| is_proxy(name) && value.contains('@'));
    found.map(|(_, value)| value)
}

/// For a service's file or a command line, which others may read.
pub(crate) fn sealed(home: &Home, mut env: Env) -> Result<Env, Error> {
    for value in logins(&mut env) {
        let Sealed(bytes) = DaemonCore::open(home)?.key()?.seal(value)?;
        *value = format!("{SEALED}{}", hex::encode(bytes));
    }
    Ok(env)
}

/// Stands in for [`sealed`] where nothing may be written, not even a key.
pub(crate) fn without_logins(mut env: Env) -> Env {
    logins(&mut env).for_each(|value| *value = format!("{SEALED}BY-RIG-DAEMON-INSTALL"));
    env
}

/// A value that cannot be opened stays as it is: seats are restored all the same.
pub(crate) fn unsealed(home: &Home, mut env: Env) -> Env {
    let open = |value: &str| {
        let sealed = Sealed(hex::decode(value.strip_prefix(SEALED)?).ok()?);
        Key::load(home).ok()?.open(&sealed).ok()
    };
    for value in env.0.values_mut() {
        if let Some(plain) = open(value) {
            *value = plain;
        }
    }
    env
}

pub(crate) fn for_daemon(home: &Home, caller: &Env) -> Env {
    let mut env = caller.clone();
    env.0.retain(|name, _| KEPT.contains(&name.as_str()) || is_login_variable(name));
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
