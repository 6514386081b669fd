//! Claude Code's command line.

use std::path::Path;

use rig_model::{Builtin, Policy, Token};
use serde_json::json;

use super::settings::Settings;
use super::transcript::Format;
use super::{ABOUT, config_dir, resources};
use crate::builder::{Builder, paragraphs, text};
use crate::resources::OWN_SERVER;
use crate::{Conversation, Launch, LaunchError, LaunchRequest, Transcripts, hook};

const TRUE_COLOUR_IN_TMUX: &str = "CLAUDE_CODE_TMUX_TRUECOLOR";
const HOOKS: [&str; 6] = [
    "SessionStart",
    "PreToolUse",
    "PermissionRequest",
    "PostToolUse",
    "PostToolUseFailure",
    "Stop",
];

const MODE_FLAGS: [&str; 2] = ["--permission-mode", "--dangerously-skip-permissions"];

/// The built-in tools that can change a file.
const WRITERS: [&str; 5] = ["Bash", "Edit", "Monitor", "NotebookEdit", "Write"];

/// Claude Code swaps a hook's context for a preview and a path once it is longer than this.
const MAX_CONTEXT: usize = 10_000;

pub(super) fn launch(request: &LaunchRequest<'_>) -> Result<Launch, LaunchError> {
    let mut builder = Builder::new(&ABOUT, request)?;
    let args = &builder.args;
    args.refuse_choice_of_conversation(&[
        "--continue",
        "-c",
        "--resume",
        "-r",
        "--session-id",
        "--fork-session",
        "--from-pr",
        "--teleport",
    ])?;
    args.refuse_other_modes(&[
        "--print",
        "-p",
        "--background",
        "--bg",
        "--cloud",
        "--environment",
        "--desktop",
        "--tmux",
        "--no-session-persistence",
    ])?;
    args.refuse(
        &["--worktree", "-w"],
        "would move the seat at each launch",
        "Write `worktree: true` instead.",
    )?;
    args.refuse(
        &["--system-prompt-snapshot"],
        "would keep an edited role from a resumed seat",
        "Remove it.",
    )?;

    let mut settings = Settings::of_user(&mut builder)?;
    let name_guide = resources::give(&mut builder);
    permissions(&mut builder, &mut settings)?;
    builder.model(&["--model"]);
    if let Some(effort) = builder.effort(&["low", "medium", "high", "xhigh", "max"], &["--effort"])
    {
        builder.push(["--effort", effort]);
    }

    let hook_takes_note = request.note.is_some_and(|note| note.len() <= MAX_CONTEXT)
        && settings.allow_hooks(&builder);
    let (hook_note, role_note) =
        if hook_takes_note { (request.note, None) } else { (None, request.note) };
    builder.launch.context = hook_note.map(str::to_owned);
    let appended = appended_by_user(&mut builder)?;
    let role = paragraphs([request.role, &name_guide, &appended, role_note.unwrap_or_default()]);
    if !role.is_empty() {
        let file = builder.file("role.md", role);
        builder.push(["--append-system-prompt-file", &file]);
    }
    // A resumed conversation would otherwise keep the role that it began with.
    builder.push(["--system-prompt-snapshot", "off"]);

    let command = hook::command(request.rig);
    let handlers =
        json!([{"type": "command", "command": command, "timeout": hook::TIMEOUT_SECONDS}]);
    for event in HOOKS {
        settings.merge(json!({"hooks": {event: [{"hooks": handlers}]}}));
    }
    // One Left arrow would move the conversation into a daemon that outlives the pane.
    settings.merge(json!({"disableAgentView": true}));
    let file = builder.file("settings.json", settings.to_string());
    builder.push(["--settings", &file]);

    match request.conversation {
        Conversation::New(Some(token)) => builder.push(["--session-id", token.as_str()]),
        Conversation::New(None) => {}
        Conversation::Resume { token, file, .. } => {
            builder.push(["--resume", &resume_target(request, token, file)])
        }
    }
    let mut launch = builder.finish()?;
    // In tmux it keeps to 256 colours unless told that more will get through.
    if request.env.get(TRUE_COLOUR_IN_TMUX).is_none() {
        launch.env.set(TRUE_COLOUR_IN_TMUX, "1");
    }
    Ok(launch)
}

fn permissions(builder: &mut Builder<'_>, settings: &mut Settings) -> Result<(), LaunchError> {
    let asked = &builder.request.seat.permissions;
    if let Some(policy) = &asked.policy {
        builder.args.refuse_own_permissions(&MODE_FLAGS)?;
        let mode = match policy {
            Policy::Builtin(Builtin::Locked) => "dontAsk",
            Policy::Builtin(Builtin::Standard) | Policy::Rules(_) => "manual",
            Policy::Builtin(Builtin::Open) => "acceptEdits",
            Policy::Builtin(Builtin::Auto) => "auto",
            Policy::Builtin(Builtin::Yolo) => "bypassPermissions",
        };
        builder.push(["--permission-mode", mode]);
        if let Policy::Rules(rules) = policy {
            settings.merge(json!({"permissions": rules}));
        }
        if *policy == Policy::Builtin(Builtin::Locked) {
            // The mode alone yields to any "always allow" in the user's own settings.
            let granted = asked.rules.iter().flat_map(|rules| &rules.allow);
            let granted: Vec<_> = granted.filter_map(|rule| rule.split('(').next()).collect();
            let denied: Vec<_> = WRITERS.iter().filter(|tool| !granted.contains(tool)).collect();
            settings.merge(json!({"permissions": {"deny": denied}}));
        }
    } else if builder.request.conversation.needs_usual_mode()
        && builder.args.find(&MODE_FLAGS).is_none()
    {
        let mode = settings.usual_mode(builder);
        builder.push(["--permission-mode", &mode]);
    }
    if let Some(rules) = &asked.rules {
        settings.merge(json!({"permissions": rules}));
    }
    if builder.request.serves_mcp {
        settings.merge(json!({"permissions": {"allow": [format!("mcp__{OWN_SERVER}")]}}));
    }
    if asked.only_given_mcp_servers {
        builder.push(["--strict-mcp-config"]);
    }
    Ok(())
}

/// Claude Code takes only one appended prompt, so the user's joins the role.
fn appended_by_user(builder: &mut Builder<'_>) -> Result<String, LaunchError> {
    let mut parts = builder.args.take(&["--append-system-prompt"]);
    for file in builder.args.take(&["--append-system-prompt-file"]) {
        parts.push(builder.read_named_file("--append-system-prompt-file", &file)?);
    }
    Ok(paragraphs(parts.iter().map(String::as_str)))
}

/// The id, where it can only mean `file`. One id can have a file in several project folders, and
/// then only the path, which `--help` does not promise to take, says which.
fn resume_target(request: &LaunchRequest<'_>, token: &Token, file: &Path) -> String {
    let folder = config_dir(request.env).unwrap_or_default();
    let is_only = matches!(&Format.files(&folder, token)[..], [only] if folder.join(only) == file);
    if is_only { token.to_string() } else { text(file) }
}
