//! Maps a seat's permissions to Codex's sandbox and approvals.

use rig_model::{Builtin, Policy, Seat};

use super::about::config_dir;
use super::config::Config;
use super::default_mode;
use super::default_mode::{APPROVAL_FLAGS, PROFILE_FLAGS, SANDBOX_FLAGS, WHOLE_MODE_FLAGS};
use super::spec::SANDBOXES;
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
    let own_sandbox =
        own.mode.map(|mode| one_of(builder, "sandbox", &mode, &SANDBOXES)).transpose()?;
    let own_approval =
        own.approval.map(|word| one_of(builder, "approval", &word, &APPROVALS)).transpose()?;
    let strictest =
        SANDBOXES.into_iter().find(|mode| [policy_sandbox, own_sandbox].contains(&Some(mode)));
    if own_sandbox != strictest
        && let Some(looser) = own_sandbox
    {
        builder.leave_out(
            &format!("the sandbox `{looser}`"),
            "the seat's `permission_policy` is stricter",
        );
    }

    let approval = own_approval.or(policy_approval);
    for (value, flags) in [(strictest, SANDBOX_FLAGS), (approval, APPROVAL_FLAGS)] {
        if let Some(value) = value {
            builder.args.refuse_own_permissions(flags)?;
            builder.args.refuse_own_permissions(WHOLE_MODE_FLAGS)?;
            builder.push([flags[0], value]);
        }
    }
    if let Some(policy) = &asked.policy {
        let is = |builtin| *policy == Policy::Builtin(builtin);
        let because = "`permission_policy` sets it";
        let reviewer = if is(Builtin::Auto) { "auto_review" } else { "user" };
        config.force(builder, &["approvals_reviewer"], reviewer, because);
        if strictest == Some("workspace-write") {
            config.force(
                builder,
                &["sandbox_workspace_write", "network_access"],
                is(Builtin::Open),
                because,
            );
        }
    }
    if builder.request.conversation.needs_default_mode() {
        default_mode::fill_in(builder, config);
    }
    Ok(())
}

/// The sandbox and the approval policy.
fn of_policy(policy: &Policy) -> (&'static str, &'static str) {
    match policy {
        Policy::Builtin(Builtin::Locked) => ("read-only", "never"),
        Policy::Rules(_) => ("read-only", "on-request"),
        Policy::Builtin(Builtin::Standard | Builtin::Open | Builtin::Auto) => {
            ("workspace-write", "on-request")
        }
        Policy::Builtin(Builtin::Yolo) => ("danger-full-access", "never"),
    }
}

fn one_of(
    builder: &LaunchBuilder<'_>,
    key: &str,
    word: &str,
    known: &[&'static str],
) -> Result<&'static str, LaunchError> {
    known.iter().copied().find(|known| *known == word).ok_or_else(|| {
        builder.cannot_enforce(
            &format!("the {key} `{word}`"),
            &format!("Write one of: {}.", known.join(", ")),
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
