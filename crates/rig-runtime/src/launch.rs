//! What an adapter is told about a launch, and what it answers.

use std::path::Path;

use rig_model::{Address, ConversationId, Env, File, Seat};

use crate::error::LaunchError;
use crate::program::locate;

#[derive(Debug, Clone, Copy)]
pub struct LaunchRequest<'a> {
    pub address: &'a Address,
    pub seat: &'a Seat,
    /// The folder to run in. It may differ from the seat's, and from where the conversation began.
    pub cwd: &'a Path,
    /// The whole environment of the process.
    pub env: &'a Env,
    pub conversation: Conversation<'a>,
    /// The whole role text, of any length.
    pub role: &'a str,
    /// Something to tell the model once, without starting a turn.
    pub note: Option<&'a str>,
    /// Whether the user consented to the folder-trust question.
    pub is_trusted: bool,
    /// The seat's folder under `RIG_HOME`, which is emptied before each launch.
    pub run_dir: &'a Path,
    /// The stable path of `rig`.
    pub rig: &'a Path,
    /// Whether to give the seat `rig mcp serve`.
    pub serves_mcp: bool,
}

impl LaunchRequest<'_> {
    /// Refuses a seat with a restriction that no runtime can be given. `title` names the runtime.
    pub(crate) fn refuse_unenforceable(&self, title: &str) -> Result<(), LaunchError> {
        let unenforceable = &self.seat.permissions.unenforceable;
        if unenforceable.is_empty() {
            return Ok(());
        }
        let problem = format!("{title} cannot enforce a restriction that the spec asks for");
        Err(LaunchError::refused(problem, &unenforceable.join(" ")))
    }

    /// The seat's `launch_wrapper`, with the absolute path of its program.
    pub(crate) fn wrapper(&self) -> Result<Vec<String>, LaunchError> {
        let mut words = self.seat.launch_wrapper.clone();
        if let Some(program) = words.first_mut() {
            *program =
                locate(program, self.env, self.cwd).ok_or_else(|| LaunchError::ProgramMissing {
                    program: program.as_str().into(),
                    remedy:
                        "Install it, or correct `launch_wrapper`, which takes one word to an entry."
                            .to_owned(),
                })?;
        }
        Ok(words)
    }
}

#[derive(Debug, Clone, Copy)]
pub enum Conversation<'a> {
    /// With the token from `Agent::new_token`.
    New(Option<&'a ConversationId>),
    /// `file` is the transcript that was checked, and so the one that must be loaded.
    Resume {
        token: &'a ConversationId,
        file: &'a Path,
        /// Whether a spec may have given it a permission mode, which its runtime would keep.
        was_given_mode: bool,
    },
}

impl Conversation<'_> {
    /// Whether the launch must reset the permission mode to what a new conversation would get.
    /// Otherwise the runtime would keep a mode that the spec no longer asks for.
    pub(crate) fn needs_default_mode(self) -> bool {
        matches!(self, Self::Resume { was_given_mode: true, .. })
    }
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Launch {
    /// The program's absolute path, then its arguments. Shown in receipts, so it holds no secret.
    pub argv: Vec<String>,
    /// Laid over the request's environment.
    pub env: Env,
    /// To be written under the request's `run_dir`.
    pub files: Vec<File>,
    /// What the session-start hook gives the model, once.
    pub context: Option<String>,
    /// Each setting that this runtime cannot be given, by name.
    pub warnings: Vec<String>,
}
