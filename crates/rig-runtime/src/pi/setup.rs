//! How the user's Pi is set up, and a scratch set-up for a drill.

use std::path::Path;

use rig_model::Env;
use serde_json::{Value, json};

use super::about::{ABOUT, DEFAULT_CONFIG_DIR, config_dir};
use crate::drill::{DrillLaunch, DrillLaunchRequest, MADE_UP_KEY};
use crate::error::LaunchError;
use crate::files::{plain_file, read_json, real_path};
use crate::folder_question::{FolderQuestion, path_after};
use crate::program::Login;
use crate::text::path_text;

/// What a project must have for Pi to ask whether to trust it.
const PROJECT_RESOURCES: &[&str] = &[
    ".pi/settings.json",
    ".pi/mcp.json",
    ".pi/extensions",
    ".pi/skills",
    ".pi/prompts",
    ".pi/themes",
    ".pi/SYSTEM.md",
    ".pi/APPEND_SYSTEM.md",
];

fn saved(env: &Env, file: &str) -> Value {
    config_dir(env).and_then(|folder| read_json(&folder.join(file))).unwrap_or_default()
}

/// Pi lists only the models for which it has credentials.
pub(super) fn login(env: &Env) -> Login {
    let output = match ABOUT.ask(env, &["--offline", "--no-extensions", "--list-models"]) {
        Ok(output) => output,
        Err(why) => return Login::Unknown(why),
    };
    let answer = String::from_utf8_lossy(&output.stdout);
    if answer.contains("No models available") {
        Login::Missing { command: "pi auth login PROVIDER".to_owned() }
    } else if answer.starts_with("provider") {
        Login::Present
    } else {
        Login::Unknown(ABOUT.no_answer("--list-models", &output))
    }
}

pub(super) fn is_folder_trusted(env: &Env, cwd: &Path) -> bool {
    let cwd = real_path(cwd);
    let home = env.get("HOME").map(|home| real_path(Path::new(home)));
    let has_skills =
        |folder: &Path| Some(folder) != home.as_deref() && folder.join(".agents/skills").exists();
    let has_resources = PROJECT_RESOURCES.iter().any(|name| cwd.join(name).exists())
        || cwd.ancestors().any(has_skills);
    let answers = saved(env, "trust.json");
    !has_resources
        || cwd.ancestors().any(|folder| answers[path_text(folder)].is_boolean())
        || saved(env, "settings.json")["defaultProjectTrust"]
            .as_str()
            .is_some_and(|answer| answer != "ask")
}

const FOLDER_EXTENSION: &str = r#"import { writeSync } from "node:fs";
import { getAgentDir } from "@earendil-works/pi-coding-agent";
export default () => void writeSync(1, JSON.stringify({ agentDir: getAgentDir() }));
"#;

pub(super) static FOLDER_QUESTION: FolderQuestion = FolderQuestion {
    args: &["--offline", "--no-extensions", "--no-approve", "--list-models", "--extension"],
    file: Some(("folder.js", FOLDER_EXTENSION)),
    read_answer: |printed| path_after("agentDir", printed),
};

pub(super) fn drill_launch(request: &DrillLaunchRequest<'_>) -> Result<DrillLaunch, LaunchError> {
    let copy = path_text(&request.home.join(DEFAULT_CONFIG_DIR).join(request.file));
    // `--session` would run in the conversation's own folder, and fail where that is gone.
    let args = [
        "--print",
        "--fork",
        &copy,
        "--model",
        "drill/rig-drill",
        "--offline",
        "--no-tools",
        "--no-extensions",
        "--no-skills",
        "--no-context-files",
        "--no-approve",
    ];
    let mut launch = DrillLaunch::new(&ABOUT, request, DEFAULT_CONFIG_DIR, &args)?;
    let provider = json!({
        "baseUrl": format!("{}/v1", request.model_url),
        "api": "openai-responses",
        "apiKey": MADE_UP_KEY,
        "models": [{"id": "rig-drill", "contextWindow": 100_000_000}],
    });
    launch
        .files
        .push(plain_file("models.json", json!({"providers": {"drill": provider}}).to_string()));
    Ok(launch)
}
