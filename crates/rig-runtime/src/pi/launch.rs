//! Pi's command line.

use rig_model::Content;
use serde_json::json;

use super::about::{ABOUT, config_dir};
use super::permissions;
use super::transcript::{recorded_cwd, session_folder};
use crate::builder::LaunchBuilder;
use crate::error::LaunchError;
use crate::files::real_path;
use crate::launch::{Conversation, Launch, LaunchRequest};
use crate::resources::{ResourceIndex, label};
use crate::resume_target;
use crate::text::{paragraphs, path_text};

const EXTENSION: &str = include_str!("extension.js");

/// The extension's settings. It keeps this file open, which marks the process as a seat.
pub(super) const LAUNCH_FILE: &str = "pi-launch.json";

pub(super) fn launch(request: &LaunchRequest<'_>) -> Result<Launch, LaunchError> {
    let mut builder = LaunchBuilder::new(&ABOUT, request)?;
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
    permissions::give(&mut builder)?;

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
                let folder = folder.join(session_folder(&real_path(request.cwd)));
                builder.push(["--session-dir", &path_text(&folder)]);
            }
            if let Some(token) = token {
                builder.push(["--session-id", token.as_str()]);
            }
        }
        // By id, Pi would start blank under that id if it did not find the file.
        Conversation::Resume { token, file, .. } => {
            builder.push(["--session", &path_text(file)]);
            resume_target::record(&mut builder, token, file);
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

/// Passes the skills, and returns an index of the resources that Pi cannot be given by flag.
fn resources(builder: &mut LaunchBuilder<'_>) -> ResourceIndex {
    let mut index = ResourceIndex::default();
    for resource in &builder.request.seat.resources {
        let path = builder.add_resource(resource);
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
fn keep_own_appended_prompt(builder: &mut LaunchBuilder<'_>) {
    let own = config_dir(builder.request.env).map(|folder| folder.join("APPEND_SYSTEM.md"));
    if let Some(file) = own
        .filter(|file| file.is_file() && builder.args.find(&["--append-system-prompt"]).is_none())
    {
        builder.push(["--append-system-prompt", &path_text(&file)]);
    }
}

fn extension(builder: &mut LaunchBuilder<'_>) {
    let request = builder.request;
    let mut servers = builder.mcp_servers();
    if let Some(flag) = builder.args.find(&["--no-mcp"]) {
        for name in std::mem::take(&mut servers).into_keys() {
            builder.leave_out(&format!("MCP server `{name}`"), &format!("`{flag}` is in `args`"));
        }
    } else if builder.args.find(&["--no-extensions", "-ne"]).is_some() && !servers.is_empty() {
        builder.push(["--extension", "builtin:mcp"]);
    }
    builder.file(
        LAUNCH_FILE,
        json!({"rig": path_text(request.rig), "mcpServers": servers}).to_string(),
    );
    let file = builder.file("rig.js", EXTENSION);
    builder.push(["--extension", &file]);
}
