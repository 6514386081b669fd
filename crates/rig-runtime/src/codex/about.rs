//! Codex's program, its variables and its config folder.

use std::path::PathBuf;

use rig_model::Env;

use crate::files::config_folder;
use crate::program::About;

const CONFIG_VARIABLE: &str = "CODEX_HOME";
pub(super) const DEFAULT_CONFIG_DIR: &str = ".codex";

pub(super) static ABOUT: About = About {
    title: "Codex",
    program: "codex",
    npm_package: "@openai/codex",
    tested_version: "0.177.3",
    config_variables: &[CONFIG_VARIABLE],
    session_markers: &[
        "CODEX_APPLY_PATCH_PRESERVE_LINE_ENDINGS",
        "CODEX_CI",
        "CODEX_MANAGED_BY_NPM",
        "CODEX_MANAGED_PACKAGE_ROOT",
        "CODEX_PERMISSION_PROFILE",
        "CODEX_SANDBOX",
        "CODEX_SANDBOX_NETWORK_DISABLED",
        "CODEX_SESSION_ID",
        "CODEX_THREAD_ID",
        "CODEX_TOOL_CALL_ID",
        "CODEX_VERSION",
    ],
    transcript_switches: &[],
    reports_every_turn: false,
    says_offline,
};

/// With a ChatGPT login it asks its backend about the account before it starts. A login that is
/// refused fails the same call, with "unauthorized".
fn says_offline(line: &str) -> bool {
    line.starts_with("Error: account/read failed")
        && ["discovery failed", "discovery timed out"].iter().any(|cause| line.contains(cause))
}

pub(super) fn config_dir(env: &Env) -> Option<PathBuf> {
    config_folder(env, CONFIG_VARIABLE, DEFAULT_CONFIG_DIR)
}
