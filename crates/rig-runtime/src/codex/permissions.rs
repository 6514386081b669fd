//! Maps a seat's permissions to Codex's sandbox and approvals.

use rig_model::{Builtin, Policy, Seat};

use super::about::config_dir;
use super::config::Config;
use super::default_mode;
use super::default_mode::{APPROVAL_FLAGS, PROFILE_FLAGS, SANDBOX_FLAGS, WHOLE_MODE_FLAGS};
use super::sandbox;
use super::spec::{FULL_ACCESS, READ_ONLY, WORKSPACE_WRITE};
use crate::args::UserArgs;
use crate::builder::LaunchBuilder;
use crate::error::LaunchError;
use crate::resources::settings_mention;

/// The approval policies that Codex has.
const APPROVALS: [&str; 2] = ["on-request", "never"];

pub(super) fn sets_mode(seat: &Seat) -> bool {
    let flags = [SANDBOX_FLAGS, APPROVAL_FLAGS, PROFILE_FLAGS, WHOLE_MODE_FLAGS].concat();
    let keys = ["approval_policy", "approvals_reviewer", "default_permissions", "sandbox_"];
    seat.permissions.sandbox.is_some()
        || seat.permissions.config_profile.is_some()
        || UserArgs::new(&seat.args).find(&flags).is_some()
        || settings_mention(seat, &keys)
}

pub(super) fn give(
    builder: &mut LaunchBuilder<'_>,
    config: &mut Config,
) -> Result<(), LaunchError> {
    let asked = &builder.request.seat.permissions;
    if let Some(Policy::Rules(rules)) = &asked.policy {
        if let Some(rule) = rules.deny.iter().chain(&rules.ask).next() {
            let remedy =
                "Give this seat `permission_policy: builtin:locked` or `builtin:standard`.";
            return Err(
                builder.cannot_enforce(&format!("a rule on tools, such as `{rule}`"), remedy)
            );
        }
        if !rules.allow.is_empty() {
            builder.leave_out(
                "the list of allowed tools",
                "it has no such rules, and may ask before using them",
            );
        }
    }
    give_profile(builder)?;

    let (policy_sandbox, policy_approval) = asked.policy.as_ref().map(of_policy).unzip();
    let own = asked.sandbox.clone().unwrap_or_default();
    let own_approval = own.approval.as_ref().map(|word| approval(builder, word)).transpose()?;
    let policy_network = asked
        .policy
        .as_ref()
        .map(|it| matches!(it, Policy::Builtin(Builtin::Open | Builtin::Yolo)));
    sandbox::give(builder, config, &own, policy_sandbox, policy_network)?;
    if let Some(approval) = own_approval.or(policy_approval) {
        builder.args.refuse_own_permissions(&[APPROVAL_FLAGS, WHOLE_MODE_FLAGS].concat())?;
        builder.push([APPROVAL_FLAGS[0], approval]);
    }
    if let Some(policy) = &asked.policy {
        let reviewer =
            if *policy == Policy::Builtin(Builtin::Auto) { "auto_review" } else { "user" };
        config.force(builder, &["approvals_reviewer"], reviewer, "`permission_policy` sets it");
    }
    if builder.request.conversation.needs_default_mode() {
        default_mode::fill_in(builder, config);
    }
    Ok(())
}

/// The sandbox and the approval policy.
fn of_policy(policy: &Policy) -> (&'static str, &'static str) {
    match policy {
        Policy::Builtin(Builtin::Locked) => (READ_ONLY, "never"),
        Policy::Rules(_) | Policy::Ask => (READ_ONLY, "on-request"),
        Policy::Builtin(Builtin::Standard | Builtin::Open | Builtin::Auto) | Policy::Floor => {
            (WORKSPACE_WRITE, "on-request")
        }
        Policy::Builtin(Builtin::Yolo) => (FULL_ACCESS, "never"),
    }
}

fn approval(builder: &LaunchBuilder<'_>, word: &str) -> Result<&'static str, LaunchError> {
    // Codex's flag has lost this word, which its config file still takes.
    let word = if word == "on-failure" { "on-request" } else { word };
    APPROVALS.into_iter().find(|known| *known == word).ok_or_else(|| {
        builder.cannot_enforce(
            &format!("the approval `{word}`"),
            &format!("Write one of: {}.", APPROVALS.join(", ")),
        )
    })
}

fn give_profile(builder: &mut LaunchBuilder<'_>) -> Result<(), LaunchError> {
    let request = builder.request;
    let Some(name) = &request.seat.permissions.config_profile else { return Ok(()) };
    builder.args.refuse_own_permissions(PROFILE_FLAGS)?;
    let file = config_dir(request.env).unwrap_or_default().join(format!("{name}.config.toml"));
    if !file.is_file() {
        let problem = format!(
            "`codex_config_profile: {name}` needs {}, which does not exist",
            file.display()
        );
        return Err(LaunchError::refused(problem, "Create that file, or remove the key."));
    }
    builder.push(["--profile", name]);
    Ok(())
}
