//! Claude Code's program, its variables and its config folder.

use std::path::PathBuf;

use rig_model::Env;

use crate::files::{config_folder, read_json};
use crate::program::About;

pub(super) const CONFIG_VARIABLE: &str = "CLAUDE_CONFIG_DIR";
pub(super) const DEFAULT_CONFIG_DIR: &str = ".claude";

pub(super) static ABOUT: About = About {
    title: "Claude Code",
    program: "claude",
    npm_package: "@anthropic-ai/claude-code",
    tested_version: "2.1.358",
    config_variables: &[CONFIG_VARIABLE],
    session_markers: &[
        "AI_AGENT",
        "CLAUDECODE",
        "CLAUDE_CODE_CHILD_NOTES_DIR",
        "CLAUDE_CODE_CHILD_SESSION",
        "CLAUDE_CODE_ENTRYPOINT",
        "CLAUDE_CODE_EXECPATH",
        "CLAUDE_CODE_MESSAGING_SOCKET",
        "CLAUDE_CODE_MESSAGING_TOKEN",
        "CLAUDE_CODE_PERSONS_COREDUMP_FILTER",
        "CLAUDE_CODE_SESSION_ATTENDED",
        "CLAUDE_CODE_SESSION_ID",
        "CLAUDE_CODE_SSE_PORT",
        "CLAUDE_CODE_STARTER_READS_FOLDER_SETTINGS",
        "CLAUDE_EFFORT",
        "CLAUDE_ENV_FILE",
        "CLAUDE_PID",
        "CLAUDE_PROJECT_DIR",
    ],
    transcript_switches: &["CLAUDE_CODE_SKIP_PROMPT_HISTORY"],
    reports_every_turn: false,
    says_offline: |line| line == "Unable to connect to Anthropic services",
};

/// The user's own settings may set variables, and so send Claude Code on to another folder.
pub(super) fn config_dir(env: &Env) -> Option<PathBuf> {
    let settings = user_settings(env).and_then(|file| read_json(&file)).unwrap_or_default();
    let named = settings["env"][CONFIG_VARIABLE].as_str().filter(|folder| !folder.is_empty());
    named.map(PathBuf::from).or_else(|| config_folder(env, CONFIG_VARIABLE, DEFAULT_CONFIG_DIR))
}

pub(super) fn user_settings(env: &Env) -> Option<PathBuf> {
    Some(config_folder(env, CONFIG_VARIABLE, DEFAULT_CONFIG_DIR)?.join("settings.json"))
}
