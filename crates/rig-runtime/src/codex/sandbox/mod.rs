//! What Codex's commands may touch: one of its sandboxes, or a permission profile in its place.

mod commits;
mod whole_disk;

use rig_model::Sandbox;
use toml::{Table, Value};

use super::config::Config;
use super::default_mode::{SANDBOX_FLAGS, WHOLE_MODE_FLAGS};
use super::spec::{FULL_ACCESS, READ_ONLY, SANDBOXES, WORKSPACE_WRITE};
use crate::builder::LaunchBuilder;
use crate::error::LaunchError;

/// The permission profile that takes the place of a sandbox.
const PROFILE: &str = "rig_seat";

const SET_BY_SPEC: &str = "the seat's permissions set it";
const STRICTER_POLICY: &str = "the seat's `permission_policy` is stricter";

/// `own` is the seat's `codex_permissions`. The other two are what its policy gives, if it has one.
pub(super) fn give(
    builder: &mut LaunchBuilder<'_>,
    config: &mut Config,
    own: &Sandbox,
    policy_mode: Option<&str>,
    policy_network: Option<bool>,
) -> Result<(), LaunchError> {
    let mut own = own.clone();
    if policy_mode == Some(WORKSPACE_WRITE) {
        whole_disk::cut_down(builder, &mut own);
    }
    if !own.filesystem.is_empty() {
        return give_filesystem(builder, config, &own, policy_mode, policy_network);
    }
    let options = workspace_options(&own);
    // Left to the user's own default, the options could end up in a sandbox that ignores them.
    let own_mode = own.mode.as_deref().or((!options.is_empty()).then_some(WORKSPACE_WRITE));
    let is_asked = |mode: &&str| [policy_mode, own_mode].contains(&Some(mode));
    let Some(mode) = SANDBOXES.into_iter().find(is_asked) else { return Ok(()) };
    refuse_own_sandbox(builder)?;
    if let Some(looser) = own.mode.as_ref().filter(|own| *own != mode) {
        builder.leave_out(&format!("the sandbox `{looser}`"), STRICTER_POLICY);
    }

    if mode == WORKSPACE_WRITE
        && own.network_access.is_none()
        && let Some(network) = policy_network
    {
        config.force(builder, &["sandbox_workspace_write", "network_access"], network, SET_BY_SPEC);
    }
    for WorkspaceOption { key, value, restricts } in options {
        match (mode, restricts) {
            (WORKSPACE_WRITE, _) => {
                config.force(builder, &["sandbox_workspace_write", key], value, SET_BY_SPEC)
            }
            (FULL_ACCESS, true) => {
                let what = format!("`{key}: {value}` in the sandbox `{FULL_ACCESS}`");
                return Err(builder.cannot_enforce(&what, "Write `sandbox: workspace-write`."));
            }
            (READ_ONLY, false) => {
                builder.leave_out(&format!("`{key}`"), "the seat's sandbox is `read-only`")
            }
            // The sandbox already does what the option asks.
            _ => {}
        }
    }
    if mode == WORKSPACE_WRITE
        && let Some(profile) = commits::profile(builder, config)
    {
        give_profile(builder, config, profile);
        // The flag would win over the profile. This loses to it, but a Codex that ignores the
        // profile must not fall back on a looser sandbox of the user's.
        config.force(builder, &["sandbox_mode"], mode, SET_BY_SPEC);
    } else {
        builder.push([SANDBOX_FLAGS[0], mode]);
    }
    Ok(())
}

/// A key of Codex's `sandbox_workspace_write`.
struct WorkspaceOption {
    key: &'static str,
    value: Value,
    /// Whether it takes something away. Otherwise it grants something.
    restricts: bool,
}

fn workspace_options(own: &Sandbox) -> Vec<WorkspaceOption> {
    let option = |key, value, restricts| WorkspaceOption { key, value, restricts };
    let options = [
        own.network_access.map(|on| option("network_access", on.into(), !on)),
        own.writable_roots.clone().map(|roots| option("writable_roots", roots.into(), false)),
        own.excludes_tmpdir.map(|on| option("exclude_tmpdir_env_var", on.into(), on)),
        own.excludes_slash_tmp.map(|on| option("exclude_slash_tmp", on.into(), on)),
    ];
    options.into_iter().flatten().collect()
}

fn give_filesystem(
    builder: &mut LaunchBuilder<'_>,
    config: &mut Config,
    own: &Sandbox,
    policy_mode: Option<&str>,
    policy_network: Option<bool>,
) -> Result<(), LaunchError> {
    let options = workspace_options(own).into_iter().map(|option| option.key);
    let mut others = own.mode.iter().map(|_| "sandbox").chain(options);
    if let Some(key) = others.find(|key| *key != "network_access") {
        let remedy = "Remove one of the two; `filesystem` can name every path.";
        return Err(builder.cannot_enforce(&format!("`filesystem` beside `{key}`"), remedy));
    }
    refuse_own_sandbox(builder)?;

    let mut filesystem = own.filesystem.clone();
    let mut network = own.network_access.or(policy_network).unwrap_or(false);
    if policy_mode == Some(READ_ONLY) {
        for (path, access) in filesystem.iter_mut().filter(|(_, access)| *access == "write") {
            builder.leave_out(&format!("write access to `{path}`"), STRICTER_POLICY);
            "read".clone_into(access);
        }
        if std::mem::take(&mut network) {
            builder.leave_out("`network_access`", STRICTER_POLICY);
        }
    }
    // No command could start in a profile that does not say where programs may be read.
    if !["/", ":root", ":minimal"].iter().any(|base| filesystem.contains_key(*base)) {
        filesystem.insert(":root".to_owned(), "read".to_owned());
    }
    give_profile(builder, config, profile_of(filesystem, network));
    if config.remove(&["sandbox_mode"]).is_some() {
        builder.leave_out("`sandbox_mode`", "`filesystem` takes its place");
    }
    Ok(())
}

fn profile_of(filesystem: impl Into<Value>, has_network: bool) -> Table {
    let network = Table::from_iter([("enabled".to_owned(), has_network.into())]);
    let profile = [("filesystem", filesystem.into()), ("network", network.into())];
    Table::from_iter(profile.map(|(key, value)| (key.to_owned(), value)))
}

fn give_profile(builder: &mut LaunchBuilder<'_>, config: &mut Config, profile: Table) {
    config.force(builder, &["permissions", PROFILE], profile, SET_BY_SPEC);
    config.force(builder, &["default_permissions"], PROFILE, SET_BY_SPEC);
}

fn refuse_own_sandbox(builder: &LaunchBuilder<'_>) -> Result<(), LaunchError> {
    builder.args.refuse_own_permissions(&[SANDBOX_FLAGS, WHOLE_MODE_FLAGS].concat())
}
