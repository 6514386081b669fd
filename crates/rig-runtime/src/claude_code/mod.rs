//! Claude Code.

mod launch;
mod paste;
mod registry;
mod resources;
mod screen;
mod settings;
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

const CONFIG_VARIABLE: &str = "CLAUDE_CONFIG_DIR";
const USUAL_CONFIG_DIR: &str = ".claude";

static ABOUT: About = About {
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
};

fn config_dir(env: &Env) -> Option<PathBuf> {
    config_folder(env, CONFIG_VARIABLE, USUAL_CONFIG_DIR)
}

pub(crate) struct ClaudeCode;

impl Runtime for ClaudeCode {
    fn name(&self) -> &'static str {
        "claude-code"
    }

    fn launch(&self, request: &LaunchRequest<'_>) -> Result<Launch, LaunchError> {
        launch::launch(request)
    }

    fn agent(&self) -> Option<&dyn Agent> {
        Some(self)
    }
}

impl Agent for ClaudeCode {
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
        registry::observe(pane)
    }

    fn signal_folders(&self, config_dir: &Path) -> Vec<PathBuf> {
        vec![config_dir.join(registry::FOLDER)]
    }

    fn holder_but(&self, own: Option<u32>, config_dir: &Path, token: &Token) -> Holder {
        registry::holder(own, config_dir, token)
    }

    fn read_screen(&self, screen: &Screen) -> Input {
        screen::read(screen)
    }

    fn sending(&self) -> &'static Sending {
        &Sending {
            queues_while_busy: true,
            prompt_file: None,
            longest_prompt: None,
            prompt_mark: Some(screen::CURSOR),
            unknown_command: Some("Unknown command: "),
            blocked_notice: None,
            alters: paste::alters,
            attachment_mark: Some('@'),
        }
    }

    fn trust_keys(&self, screen: &Screen) -> Option<Vec<&'static str>> {
        screen::trust_keys(screen)
    }

    fn resume_command(&self, token: &Token) -> Vec<String> {
        [ABOUT.program, "--resume", token.as_str()].map(str::to_owned).into()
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
