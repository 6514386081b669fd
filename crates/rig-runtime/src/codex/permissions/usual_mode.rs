//! Puts a resumed thread back in the mode that a new one would get. Codex keeps a thread's sandbox,
//! approvals and reviewer, each of them until a launch names another.

use std::path::{Path, PathBuf};

use toml::{Table, Value};

use crate::args::UserArgs;
use crate::builder::{Builder, text};
use crate::codex::config::{Config, lookup, read_toml};
use crate::codex::config_dir;
use crate::files::real_path;
use crate::{LaunchRequest, repository};

const SYSTEM_CONFIG: &str = "/etc/codex/config.toml";
/// These set the sandbox and the approvals at once.
pub(super) const WHOLE_MODE_FLAGS: &[&str] =
    &["--dangerously-bypass-approvals-and-sandbox", "--yolo", "--full-auto", "--approve-for-me"];

/// Sets whichever of the three the launch has not set by now.
pub(super) fn fill_in(builder: &Builder<'_>, config: &mut Config) {
    if builder.args.find(WHOLE_MODE_FLAGS).is_some() {
        return;
    }
    let request = builder.request;
    let mut layers = users_layers(request);
    let trust = trust_level(request, &layers);
    if request.is_trusted || trust.as_deref() == Some("trusted") {
        layers.splice(..0, project_layers(request.cwd));
    }
    let is_restricted = !request.is_trusted && trust.as_deref() == Some("untrusted");
    let sandbox = if is_restricted { "read-only" } else { "workspace-write" };

    let mut words = UserArgs::new(&[&builder.launch.argv[..], &request.seat.args].concat());
    let pairs = words.take(&["-c", "--config"]);
    let is_in_args =
        |key: &str| pairs.iter().any(|it| it.split(['.', '=']).next().map(str::trim) == Some(key));
    for (flags, keys, default) in [
        (&["--sandbox", "-s"][..], &["sandbox_mode", "default_permissions"][..], sandbox),
        (&["--ask-for-approval", "-a"], &["approval_policy"], "on-request"),
        (&[], &["approvals_reviewer"], "user"),
    ] {
        if words.find(flags).is_some()
            || keys.iter().any(|key| config.passes(key) || is_in_args(key))
        {
            continue;
        }
        let in_layer =
            |layer: &Table| keys.iter().find_map(|key| Some((*key, layer.get(*key)?.clone())));
        let (key, value) =
            layers.iter().find_map(in_layer).unwrap_or((keys[0], Value::from(default)));
        config.set(&[key], value);
    }
}

/// The profile, the user's own file and the system's, from the one that wins.
fn users_layers(request: &LaunchRequest<'_>) -> Vec<Table> {
    let in_args = UserArgs::new(&request.seat.args).take(&["--profile", "-p"]).pop();
    let profile = in_args.or_else(|| request.seat.permissions.config_profile.clone());
    let names = profile.map(|name| format!("{name}.config.toml")).into_iter();
    let names = names.chain(["config.toml".to_owned()]);
    let files = names.filter_map(|name| Some(config_dir(request.env)?.join(name)));
    files.chain([PathBuf::from(SYSTEM_CONFIG)]).filter_map(|file| read_toml(&file)).collect()
}

/// From the seat's folder up to the root of its repository.
fn project_layers(cwd: &Path) -> Vec<Table> {
    let root = repository::root(cwd).unwrap_or(cwd);
    let folders = cwd.ancestors().take_while(|folder| folder.starts_with(root));
    folders.filter_map(|folder| read_toml(&folder.join(".codex/config.toml"))).collect()
}

/// The user's answer for the seat's folder, or else for its repository.
fn trust_level(request: &LaunchRequest<'_>, layers: &[Table]) -> Option<String> {
    let cwd = real_path(request.cwd);
    let root = repository::root(&cwd);
    let main = root.and_then(repository::main_checkout);
    [Some(cwd.as_path()), root, main.as_deref()].into_iter().flatten().find_map(|folder| {
        let level = |layer| lookup(layer, &["projects", &text(folder), "trust_level"]);
        Some(layers.iter().find_map(level)?.as_str()?.to_owned())
    })
}
