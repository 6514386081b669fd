//! Pi's program, its variables and its config folder.

use std::path::{Path, PathBuf};

use rig_model::Env;

use crate::files::config_folder;
use crate::program::About;

const CONFIG_VARIABLE: &str = "PI_CODING_AGENT_DIR";
pub(super) const DEFAULT_CONFIG_DIR: &str = ".pi/agent";

pub(super) static ABOUT: About = About {
    title: "Pi",
    program: "pi",
    npm_package: "@earendil-works/pi-coding-agent",
    tested_version: "1.10.0",
    config_variables: &[CONFIG_VARIABLE],
    session_markers: &[
        "AI_AGENT",
        "PI_CODING_AGENT",
        "PI_MODEL",
        "PI_PROVIDER",
        "PI_REASONING_LEVEL",
        "PI_SESSION_FILE",
        "PI_SESSION_ID",
    ],
    transcript_switches: &[],
    reports_every_turn: true,
    // It needs no network to start.
    says_offline: |_| false,
};

/// Pi reads a leading `~` in its variable as the home folder.
pub(super) fn config_dir(env: &Env) -> Option<PathBuf> {
    let folder = config_folder(env, CONFIG_VARIABLE, DEFAULT_CONFIG_DIR)?;
    match folder.strip_prefix("~") {
        Ok(below_home) => Some(Path::new(env.get("HOME")?).join(below_home)),
        Err(_) => Some(folder),
    }
}
