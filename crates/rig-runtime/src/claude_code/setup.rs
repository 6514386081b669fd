//! How the user's Claude Code is set up, and a scratch set-up for a drill.

use std::path::Path;

use rig_model::Env;
use serde_json::Value;

use super::about::{ABOUT, CONFIG_VARIABLE, DEFAULT_CONFIG_DIR};
use crate::drill::{DrillLaunch, DrillLaunchRequest, MADE_UP_KEY};
use crate::error::LaunchError;
use crate::files::{read_json, real_path};
use crate::folder_question::{FolderQuestion, path_after};
use crate::program::Login;
use crate::repository;
use crate::text::path_text;

pub(super) fn login(env: &Env) -> Login {
    let output = match ABOUT.ask(env, &["auth", "status"]) {
        Ok(output) => output,
        Err(why) => return Login::Unknown(why),
    };
    match serde_json::from_slice::<Value>(&output.stdout).unwrap_or_default()["loggedIn"].as_bool()
    {
        Some(true) => Login::Present,
        Some(false) => Login::Missing { command: "claude auth login".to_owned() },
        None => Login::Unknown(ABOUT.no_answer("auth status", &output)),
    }
}

/// Trust reaches down from a folder, but not into a repository below it.
pub(super) fn is_folder_trusted(env: &Env, cwd: &Path) -> bool {
    let folder = env.get(CONFIG_VARIABLE).or_else(|| env.get("HOME"));
    let state = folder
        .and_then(|folder| read_json(&Path::new(folder).join(".claude.json")))
        .unwrap_or_default();
    let is_trusted =
        |folder: &Path| state["projects"][path_text(folder)]["hasTrustDialogAccepted"] == true;
    let cwd = real_path(cwd);
    let root = repository::root(&cwd);
    cwd.ancestors()
        .take_while(|folder| root.is_none_or(|root| folder.starts_with(root)))
        .any(is_trusted)
        || root.and_then(repository::main_checkout).is_some_and(|main| is_trusted(&main))
}

pub(super) static FOLDER_QUESTION: FolderQuestion = FolderQuestion {
    // A project's settings could run commands.
    args: &["--setting-sources", "user", "auth", "status"],
    file: None,
    read_answer: |printed| path_after("configDirectory", printed),
};

pub(super) fn drill_launch(request: &DrillLaunchRequest<'_>) -> Result<DrillLaunch, LaunchError> {
    let args = [
        "--print",
        "--resume",
        request.token.as_str(),
        "--tools",
        "",
        "--strict-mcp-config",
        "--settings",
        r#"{"disableAllHooks":true}"#,
        "--setting-sources",
        "user",
        "--allow-account-switch",
    ];
    let mut launch = DrillLaunch::new(&ABOUT, request, DEFAULT_CONFIG_DIR, &args)?;
    launch.env.set("ANTHROPIC_BASE_URL", request.model_url);
    launch.env.set("ANTHROPIC_AUTH_TOKEN", MADE_UP_KEY);
    for switch in
        ["CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "DISABLE_AUTOUPDATER", "DISABLE_AUTO_COMPACT"]
    {
        launch.env.set(switch, "1");
    }
    Ok(launch)
}
