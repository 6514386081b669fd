//! Maps a seat's permissions to Claude Code's mode and tool rules.

use rig_model::{Builtin, Policy, Seat};
use serde_json::json;

use super::settings::Settings;
use crate::args::UserArgs;
use crate::builder::LaunchBuilder;
use crate::error::LaunchError;
use crate::resources::{OWN_MCP_SERVER, settings_mention};

const MODE_FLAGS: [&str; 2] = ["--permission-mode", "--dangerously-skip-permissions"];

/// The built-in tools that can change a file.
const WRITING_TOOLS: [&str; 5] = ["Bash", "Edit", "Monitor", "NotebookEdit", "Write"];

pub(super) fn sets_mode(seat: &Seat) -> bool {
    let args = UserArgs::new(&seat.args);
    args.find(&MODE_FLAGS).is_some()
        || args.find(&["--settings"]).is_some()
        || settings_mention(seat, &["defaultMode"])
}

pub(super) fn give(
    builder: &mut LaunchBuilder<'_>,
    settings: &mut Settings,
) -> Result<(), LaunchError> {
    let asked = &builder.request.seat.permissions;
    if let Some(policy) = &asked.policy {
        builder.args.refuse_own_permissions(&MODE_FLAGS)?;
        let mode = match policy {
            Policy::Builtin(Builtin::Locked) => "dontAsk",
            Policy::Builtin(Builtin::Standard) | Policy::Rules(_) | Policy::Ask => "manual",
            Policy::Builtin(Builtin::Open) | Policy::Floor => "acceptEdits",
            Policy::Builtin(Builtin::Auto) => "auto",
            Policy::Builtin(Builtin::Yolo) => "bypassPermissions",
        };
        builder.push(["--permission-mode", mode]);
        if let Policy::Rules(rules) = policy {
            settings.merge(json!({"permissions": rules}));
        }
        if *policy == Policy::Ask {
            // The mode alone yields to the user's allow rules, and `ask` to the user's sandbox.
            settings.merge(json!({
                "permissions": {"ask": WRITING_TOOLS},
                "sandbox": {"autoAllowBashIfSandboxed": false},
            }));
        }
        if *policy == Policy::Builtin(Builtin::Locked) {
            // The mode alone yields to any "always allow" in the user's own settings.
            let granted = asked.rules.iter().flat_map(|rules| &rules.allow);
            let granted: Vec<_> = granted.filter_map(|rule| rule.split('(').next()).collect();
            let denied: Vec<_> =
                WRITING_TOOLS.iter().filter(|tool| !granted.contains(tool)).collect();
            settings.merge(json!({"permissions": {"deny": denied}}));
        }
    } else if builder.request.conversation.needs_default_mode()
        && builder.args.find(&MODE_FLAGS).is_none()
    {
        let mode = settings.default_mode(builder);
        builder.push(["--permission-mode", &mode]);
    }
    if let Some(rules) = &asked.rules {
        settings.merge(json!({"permissions": rules}));
    }
    if builder.request.serves_mcp {
        settings.merge(json!({"permissions": {"allow": [format!("mcp__{OWN_MCP_SERVER}")]}}));
    }
    if asked.only_given_mcp_servers {
        builder.push(["--strict-mcp-config"]);
    }
    Ok(())
}
