//! Codex's sandbox and approvals.

mod usual_mode;

use rig_model::{Builtin, Policy};

use super::config::Config;
use super::config_dir;
use crate::LaunchError;
use crate::builder::Builder;

/// From the strictest.
const SANDBOXES: [&str; 3] = ["read-only", "workspace-write", "danger-full-access"];
const APPROVALS: [&str; 2] = ["on-request", "never"];

pub(super) fn give(builder: &mut Builder<'_>, config: &mut Config) -> Result<(), LaunchError> {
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
    profile(builder)?;

    let (policy_sandbox, policy_approval) = asked.policy.as_ref().map(of_policy).unzip();
    let own = asked.sandbox.clone().unwrap_or_default();
    let own_sandbox =
        own.mode.map(|mode| one_of(builder, "sandbox", &mode, &SANDBOXES)).transpose()?;
    let own_approval =
        own.approval.map(|word| one_of(builder, "approval", &word, &APPROVALS)).transpose()?;
    let strictest =
        SANDBOXES.into_iter().find(|mode| [policy_sandbox, own_sandbox].contains(&Some(mode)));
    if let Some(looser) = own_sandbox.filter(|_| own_sandbox != strictest) {
        builder.leave_out(
            &format!("the sandbox `{looser}`"),
            "the seat's `permission_policy` is stricter",
        );
    }

    let approval = own_approval.or(policy_approval);
    for (value, flags) in
        [(strictest, ["--sandbox", "-s"]), (approval, ["--ask-for-approval", "-a"])]
    {
        if let Some(value) = value {
            builder.args.refuse_own_permissions(&flags)?;
            builder.args.refuse_own_permissions(usual_mode::WHOLE_MODE_FLAGS)?;
            builder.push([flags[0], value]);
        }
    }
    if let Some(policy) = &asked.policy {
        let is = |builtin| *policy == Policy::Builtin(builtin);
        let because = "`permission_policy` sets it";
        let reviewer = if is(Builtin::Auto) { "auto_review" } else { "user" };
        config.insist(builder, &["approvals_reviewer"], reviewer, because);
        if strictest == Some("workspace-write") {
            config.insist(
                builder,
                &["sandbox_workspace_write", "network_access"],
                is(Builtin::Open),
                because,
            );
        }
    }
    if builder.request.conversation.needs_usual_mode() {
        usual_mode::fill_in(builder, config);
    }
    Ok(())
}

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
    builder: &Builder<'_>,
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

fn profile(builder: &mut Builder<'_>) -> Result<(), LaunchError> {
    let request = builder.request;
    let Some(name) = &request.seat.permissions.config_profile else { return Ok(()) };
    builder.args.refuse_own_permissions(&["--profile", "-p"])?;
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
