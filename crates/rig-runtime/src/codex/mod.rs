//! Codex CLI.

mod config;
mod hooks;
mod launch;
mod mcp;
mod permissions;
mod role;
mod screen;
mod setup;
mod thread;
mod transcript;

use std::path::{Path, PathBuf};

use rig_host::Screen;
use rig_model::{Env, Token};

use crate::files::config_folder;
use crate::{
    About, Agent, Holder, Input, Launch, LaunchError, LaunchRequest, Login, Observation, Rehearsal,
    RehearsalRequest, Running, Runtime, Sending, Transcripts,
};

const CONFIG_VARIABLE: &str = "CODEX_HOME";
const USUAL_CONFIG_DIR: &str = ".codex";

static ABOUT: About = About {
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
};

fn config_dir(env: &Env) -> Option<PathBuf> {
    config_folder(env, CONFIG_VARIABLE, USUAL_CONFIG_DIR)
}

pub(crate) struct Codex;

impl Runtime for Codex {
    fn name(&self) -> &'static str {
        "codex"
    }

    fn launch(&self, request: &LaunchRequest<'_>) -> Result<Launch, LaunchError> {
        launch::launch(request)
    }

    fn agent(&self) -> Option<&dyn Agent> {
        Some(self)
    }
}

impl Agent for Codex {
    fn about(&self) -> &'static About {
        &ABOUT
    }

    fn transcripts(&self) -> &'static dyn Transcripts {
        &transcript::Format
    }

    fn config_dir(&self, env: &Env) -> Option<PathBuf> {
        config_dir(env)
    }

    fn new_token(&self) -> Option<Token> {
        None
    }

    fn observe(&self, pane: &Running<'_>) -> Observation {
        thread::observe(pane)
    }

    fn signal_folders(&self, config_dir: &Path) -> Vec<PathBuf> {
        vec![config_dir.join(thread::LOCKS)]
    }

    fn holder_but(&self, own: Option<u32>, config_dir: &Path, token: &Token) -> Holder {
        thread::holder(own, config_dir, token)
    }

    fn read_screen(&self, screen: &Screen) -> Input {
        screen::read(screen)
    }

    fn sending(&self) -> &'static Sending {
        &screen::SENDING
    }

    fn resume_command(&self, token: &Token) -> Vec<String> {
        [ABOUT.program, "resume", token.as_str()].map(str::to_owned).into()
    }

    fn rehearsal(&self, request: &RehearsalRequest<'_>) -> Result<Rehearsal, LaunchError> {
        setup::rehearsal(request)
    }

    fn login(&self, env: &Env) -> Login {
        setup::login(env)
    }

    fn is_folder_trusted(&self, env: &Env, cwd: &Path) -> bool {
        setup::is_folder_trusted(env, cwd)
    }
}
