//! Codex's command line.

use std::path::Path;

use rig_model::Content;

use super::about::ABOUT;
use super::config::Config;
use super::{hooks, mcp, permissions, role};
use crate::builder::LaunchBuilder;
use crate::error::LaunchError;
use crate::files::real_path;
use crate::launch::{Conversation, Launch, LaunchRequest};
use crate::resources::{ResourceIndex, label};
use crate::resume_target;
use crate::text::{paragraphs, path_text};

const EFFORTS: &[&str] = &["none", "minimal", "low", "medium", "high", "xhigh", "max"];

pub(super) fn launch(request: &LaunchRequest<'_>) -> Result<Launch, LaunchError> {
    let mut builder = LaunchBuilder::new(&ABOUT, request)?;
    let args = &builder.args;
    args.refuse_choice_of_conversation(&["resume", "fork", "--last", "--all"])?;
    args.refuse_other_modes(&["exec", "agents", "app-server", "--remote", "--cloud"])?;
    args.refuse(&["--cd", "-C"], "would move the seat", "Write `cwd` instead.")?;
    args.refuse(
        &["--worktree"],
        "would move the seat at each launch",
        "Write `worktree: true` instead.",
    )?;

    if request.env.get("TERM") == Some("dumb") {
        let problem = "with TERM=dumb, Codex stops to ask whether it should start".to_owned();
        return Err(LaunchError::refused(problem, "Take TERM out of the seat's variables."));
    }

    if let Conversation::Resume { token, file, .. } = request.conversation {
        builder.push(["resume", token.as_str()]);
        resume_target::record(&mut builder, token, file);
    }
    // The shared daemon would outlive the pane, and run every seat in the first one's environment.
    if builder.args.find(&["--no-daemon"]).is_none() {
        builder.push(["--no-daemon"]);
    }
    builder.push(["--cd", &path_text(request.cwd)]);
    builder.model(&["--model", "-m"]);

    let mut config = Config::of_user(&mut builder)?;
    permissions::give(&mut builder, &mut config)?;
    if let Some(effort) = builder.effort(EFFORTS, &[]) {
        config.force(&mut builder, &["model_reasoning_effort"], effort, "`effort` sets it");
    }
    if request.is_trusted {
        trust(&mut config, request.cwd);
    }
    config.set(&["check_for_update_on_startup"], false);
    let title = vec!["thread-id", "run-state", "activity"];
    config.force(
        &mut builder,
        &["tui", "terminal_title"],
        title,
        "rig reads the seat's state there",
    );

    let role = paragraphs([request.role, &index(&mut builder).text()]);
    role::give(&mut builder, &mut config, &role);
    mcp::give(&mut builder, &mut config);
    hooks::install(&mut config, request.rig);
    config.pass(&mut builder);
    builder.finish()
}

fn trust(config: &mut Config, cwd: &Path) {
    config.set(&["projects", &path_text(&real_path(cwd)), "trust_level"], "trusted");
}

/// Codex has no flag for skills, subagents or plugins.
fn index(builder: &mut LaunchBuilder<'_>) -> ResourceIndex {
    let mut index = ResourceIndex::default();
    for resource in &builder.request.seat.resources {
        if let Some(path) = builder.add_resource(resource) {
            index.add(resource, &path);
        }
        if matches!(resource.content, Content::Plugin { .. }) {
            builder.leave_out(
                &label(resource),
                "no flag loads a plugin, so only its skills are listed in the role",
            );
        }
    }
    index
}
