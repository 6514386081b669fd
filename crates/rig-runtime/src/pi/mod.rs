//! Pi.

mod launch;
mod report;
mod screen;
mod setup;
mod transcript;

use std::path::{Path, PathBuf};

use rig_host::Screen;
use rig_model::{Env, Token};

use crate::files::config_folder;
use crate::{
    About, Agent, Holder, Input, Launch, LaunchError, LaunchRequest, Login, Observation, Rehearsal,
    RehearsalRequest, Running, Runtime, Sending, Transcripts,
};

const CONFIG_VARIABLE: &str = "PI_CODING_AGENT_DIR";
const USUAL_CONFIG_DIR: &str = ".pi/agent";

static ABOUT: About = About {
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
};

fn config_dir(env: &Env) -> Option<PathBuf> {
    config_folder(env, CONFIG_VARIABLE, USUAL_CONFIG_DIR)
}

pub(crate) struct Pi;

impl Runtime for Pi {
    fn name(&self) -> &'static str {
        "pi"
    }

    fn launch(&self, request: &LaunchRequest<'_>) -> Result<Launch, LaunchError> {
        launch::launch(request)
    }

    fn agent(&self) -> Option<&dyn Agent> {
        Some(self)
    }
}

impl Agent for Pi {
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
        Some(uuid::Uuid::new_v4().into())
    }

    fn observe(&self, pane: &Running<'_>) -> Observation {
        report::observe(pane)
    }

    /// The extension reports in the seat's own folder.
    fn signal_folders(&self, _config_dir: &Path) -> Vec<PathBuf> {
        Vec::new()
    }

    fn holder_but(&self, own: Option<u32>, config_dir: &Path, token: &Token) -> Holder {
        report::holder(own, config_dir, token)
    }

    fn read_screen(&self, screen: &Screen) -> Input {
        screen::read(screen)
    }

    fn sending(&self) -> &'static Sending {
        &Sending {
            queues_while_busy: true,
            prompt_file: Some("pi-prompt.txt"),
            longest_prompt: None,
            prompt_mark: None,
            unknown_command: None,
            blocked_notice: None,
            alters: |_| false,
            attachment_mark: None,
        }
    }

    fn resume_command(&self, token: &Token) -> Vec<String> {
        [ABOUT.program, "--session", token.as_str()].map(str::to_owned).into()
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
