//! Puts a resumed thread back in the mode that a new one would get. Codex keeps a thread's sandbox,
//! approvals and reviewer, each of them until a launch names another.

use toml::{Table, Value};

use super::about::config_dir;
use super::config::Config;
use super::layers;
use crate::args::UserArgs;
use crate::builder::LaunchBuilder;
use crate::launch::LaunchRequest;

pub(super) const SANDBOX_FLAGS: &[&str] = &["--sandbox", "-s"];
pub(super) const APPROVAL_FLAGS: &[&str] = &["--ask-for-approval", "-a"];
pub(super) const PROFILE_FLAGS: &[&str] = &["--profile", "-p"];
/// These set the sandbox and the approvals at once.
pub(super) const WHOLE_MODE_FLAGS: &[&str] =
    &["--dangerously-bypass-approvals-and-sandbox", "--yolo", "--full-auto", "--approve-for-me"];

/// Sets each of the sandbox, the approval policy and the reviewer that the launch has not yet set.
pub(super) fn fill_in(builder: &LaunchBuilder<'_>, config: &mut Config) {
    if builder.args.find(WHOLE_MODE_FLAGS).is_some() {
        return;
    }
    let request = builder.request;
    let users = users_layers(request);
    let trust = layers::trust_level(request.cwd, &users);
    let layers = with_project(request, users);
    let is_restricted = !request.is_trusted && trust.as_deref() == Some("untrusted");
    let sandbox = if is_restricted { "read-only" } else { "workspace-write" };

    let mut words = UserArgs::new(&[&builder.launch.argv[..], &request.seat.args].concat());
    let pairs = words.take(&["-c", "--config"]);
    let is_in_args =
        |key: &str| pairs.iter().any(|it| it.split(['.', '=']).next().map(str::trim) == Some(key));
    for (flags, keys, default) in [
        (SANDBOX_FLAGS, &["sandbox_mode", "default_permissions"][..], sandbox),
        (APPROVAL_FLAGS, &["approval_policy"], "on-request"),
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

/// The config files that count for a launch. The one that wins comes first.
pub(super) fn layers_in_force(request: &LaunchRequest<'_>) -> Vec<Table> {
    with_project(request, users_layers(request))
}

fn with_project(request: &LaunchRequest<'_>, users: Vec<Table>) -> Vec<Table> {
    let mut layers = layers::of_trusted_project(request.cwd, request.is_trusted, &users);
    layers.extend(users);
    layers
}

fn users_layers(request: &LaunchRequest<'_>) -> Vec<Table> {
    let in_args = UserArgs::new(&request.seat.args).take(PROFILE_FLAGS).pop();
    let profile = in_args.or_else(|| request.seat.permissions.config_profile.clone());
    layers::of_user(config_dir(request.env).as_deref(), profile)
}
