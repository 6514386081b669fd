//! Pi's command line.

use std::path::{Path, PathBuf};

use rig_model::{Builtin, Content, Policy};
use serde_json::json;

use super::{ABOUT, config_dir};
use crate::builder::{Builder, paragraphs, text};
use crate::files::{header, real_path};
use crate::resources::{Index, label, shelf};
use crate::{Conversation, Launch, LaunchError, LaunchRequest, resumed};

const EXTENSION: &str = include_str!("extension.js");

/// What the extension is told. It keeps this file open, which marks the process as a seat.
pub(super) const LAUNCH_FILE: &str = "pi-launch.json";

pub(super) fn launch(request: &LaunchRequest<'_>) -> Result<Launch, LaunchError> {
    let mut builder = Builder::new(&ABOUT, request)?;
    let args = &builder.args;
    args.refuse_choice_of_conversation(&[
        "--continue",
        "-c",
        "--resume",
        "-r",
        "--session",
        "--session-id",
        "--fork",
    ])?;
    args.refuse_other_modes(&["--print", "-p", "--mode", "--export", "--no-session"])?;
    let remedy = "Set PI_CODING_AGENT_DIR in the seat's `env` instead.";
    args.refuse(
        &["--agent-dir", "--session-dir"],
        "would hide the seat's conversations from rig",
        remedy,
    )?;
    args.refuse(
        &["--api-key"],
        "would put a key in receipts",
        "Set the provider's variable in the seat's `env` instead.",
    )?;
    permissions(&builder)?;

    builder.model(&["--model"]);
    if let Some(level) = builder
        .effort(&["off", "minimal", "low", "medium", "high", "xhigh", "max"], &["--thinking"])
    {
        builder.push(["--thinking", level]);
    }
    if request.is_trusted && builder.args.find(&["--no-approve", "-na"]).is_none() {
        builder.push(["--approve"]);
    }
    // Any other route would show the note to the model as a message from the user.
    let role = paragraphs([
        request.role,
        &resources(&mut builder).text(),
        request.note.unwrap_or_default(),
    ]);
    if !role.is_empty() {
        keep_own_appended_prompt(&mut builder);
        let file = builder.file("role.md", role);
        builder.push(["--append-system-prompt", &file]);
    }
    extension(&mut builder);

    match request.conversation {
        Conversation::New(token) => {
            // A `sessionDir` setting would put the conversation where rig does not look.
            if let Some(folder) = config_dir(request.env) {
                builder.push(["--session-dir", &text(&session_folder(&folder, request.cwd))]);
            }
            if let Some(token) = token {
                builder.push(["--session-id", token.as_str()]);
            }
        }
        // By id, Pi would start blank under that id if it did not find the file.
        Conversation::Resume { token, file, .. } => {
            builder.push(["--session", &text(file)]);
            resumed::record(&mut builder, token, file);
            if let Some(first) = recorded_cwd(file)
                .filter(|first| first.is_dir() && real_path(first) != real_path(request.cwd))
            {
                let because = format!(
                    "it resumes a conversation in the folder where that began, {}",
                    first.display()
                );
                builder.leave_out("the seat's `cwd`", &because);
            }
        }
    }
    builder.finish()
}

fn permissions(builder: &Builder<'_>) -> Result<(), LaunchError> {
    let remedy = "It has no sandbox and asks for no approval. Give this seat \
                  `permission_policy: none`, and limit its tools with \
                  `args: [--tools, \"read,grep,find,ls\"]`.";
    match &builder.request.seat.permissions.policy {
        Some(Policy::Builtin(Builtin::Yolo)) | None => Ok(()),
        Some(Policy::Builtin(policy)) => {
            Err(builder.cannot_enforce(&format!("`builtin:{policy}`"), remedy))
        }
        Some(Policy::Rules(_)) => Err(builder.cannot_enforce("a policy file", remedy)),
    }
}

/// Passes the skills, and returns an index of what Pi has no flag or no name for.
fn resources(builder: &mut Builder<'_>) -> Index {
    let mut index = Index::default();
    for resource in &builder.request.seat.resources {
        let path = builder.place(&shelf(resource), resource);
        match (&resource.content, path) {
            (Content::Skill { description, .. }, Some(path)) => {
                // Pi loads no skill that lacks a description, and has one name for each.
                if !resource.is_shadowed && !description.is_empty() {
                    builder.push(["--skill", &path]);
                }
                if resource.clashes || description.is_empty() {
                    index.add(resource, &path);
                }
            }
            (Content::Plugin { .. }, Some(path)) => {
                index.add(resource, &path);
                builder.leave_out(
                    &label(resource),
                    "it loads no such plugin, so only its skills are listed in the role",
                );
            }
            (Content::Settings { .. }, _) => {
                builder.leave_out(&label(resource), "it takes no settings by flag")
            }
            (_, Some(path)) => index.add(resource, &path),
            (_, None) => {}
        }
    }
    index
}

/// Pi reads the user's `APPEND_SYSTEM.md` only when no prompt is appended by flag.
fn keep_own_appended_prompt(builder: &mut Builder<'_>) {
    let own = config_dir(builder.request.env).map(|folder| folder.join("APPEND_SYSTEM.md"));
    if let Some(file) = own
        .filter(|file| file.is_file() && builder.args.find(&["--append-system-prompt"]).is_none())
    {
        builder.push(["--append-system-prompt", &text(&file)]);
    }
}

fn extension(builder: &mut Builder<'_>) {
    let request = builder.request;
    let mut servers = builder.mcp_servers();
    if let Some(flag) = builder.args.find(&["--no-mcp"]) {
        for name in std::mem::take(&mut servers).into_keys() {
            builder.leave_out(&format!("MCP server `{name}`"), &format!("`{flag}` is in `args`"));
        }
    } else if builder.args.find(&["--no-extensions", "-ne"]).is_some() && !servers.is_empty() {
        builder.push(["--extension", "builtin:mcp"]);
    }
    builder.file(LAUNCH_FILE, json!({"rig": text(request.rig), "mcpServers": servers}).to_string());
    let file = builder.file("rig.js", EXTENSION);
    builder.push(["--extension", &file]);
}

/// Where Pi keeps a folder's sessions unless it is told otherwise.
fn session_folder(config_dir: &Path, cwd: &Path) -> PathBuf {
    let slug = text(&real_path(cwd)).trim_start_matches('/').replace(['/', '\\', ':'], "-");
    config_dir.join("sessions").join(format!("--{slug}--"))
}

/// The folder in a session's header.
pub(super) fn recorded_cwd(file: &Path) -> Option<PathBuf> {
    header(file)?["cwd"].as_str().map(PathBuf::from)
}
