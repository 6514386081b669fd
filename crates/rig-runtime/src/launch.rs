//! What an adapter is told about a launch, and what it answers.

use std::path::{Path, PathBuf};

use rig_model::{Address, Content, Env, File, Permissions, Seat, Token};

use crate::args::UserArgs;

#[derive(Debug, Clone, Copy)]
pub struct LaunchRequest<'a> {
    pub address: &'a Address,
    pub seat: &'a Seat,
    /// The folder to run in. It may differ from the seat's, and from the conversation's first.
    pub cwd: &'a Path,
    /// The whole environment of the process.
    pub env: &'a Env,
    pub conversation: Conversation<'a>,
    /// The whole role text, of any length.
    pub role: &'a str,
    /// What the model should be told once, at no cost of a turn.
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

#[derive(Debug, Clone, Copy)]
pub enum Conversation<'a> {
    /// With the token from `Agent::new_token`.
    New(Option<&'a Token>),
    /// `file` is the one that check 1 passed, and so the one that must be loaded.
    Resume {
        token: &'a Token,
        file: &'a Path,
        /// Whether a spec may have given it a permission mode, which its runtime would keep.
        was_given_mode: bool,
    },
}

impl Conversation<'_> {
    /// Whether what the spec leaves open must be set to what a new conversation would get.
    pub(crate) fn needs_usual_mode(self) -> bool {
        matches!(self, Self::Resume { was_given_mode: true, .. })
    }
}

/// Whether the seat's spec has a say in its permission mode, by a key, an argument or a fragment.
pub fn sets_permission_mode(seat: &Seat) -> bool {
    const FLAGS: &[&str] = &[
        "--approve-for-me",
        "--ask-for-approval",
        "--dangerously-bypass-approvals-and-sandbox",
        "--dangerously-skip-permissions",
        "--full-auto",
        "--permission-mode",
        "--profile",
        "--sandbox",
        "--settings",
        "--yolo",
        "-a",
        "-p",
        "-s",
    ];
    const KEYS: &[&str] = &[
        "approval_policy",
        "approvals_reviewer",
        "defaultMode",
        "default_permissions",
        "sandbox_",
    ];
    let fragments = seat.resources.iter().filter_map(|resource| match &resource.content {
        Content::Settings { text, .. } => Some(text),
        _ => None,
    });
    let Permissions { policy, sandbox, config_profile, .. } = &seat.permissions;
    policy.is_some()
        || sandbox.is_some()
        || config_profile.is_some()
        || UserArgs::new(&seat.args).find(FLAGS).is_some()
        || fragments.chain(&seat.args).any(|text| KEYS.iter().any(|key| text.contains(key)))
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

#[derive(Debug, thiserror::Error)]
pub enum LaunchError {
    #[error("`{}` is not on the seat's PATH. {remedy}", program.display())]
    ProgramMissing { program: PathBuf, remedy: String },
    /// The seat would run looser, or otherwise, than its spec asks.
    #[error("{problem}. {remedy}")]
    Refused { problem: String, remedy: String },
}

impl LaunchError {
    pub(crate) fn refused(problem: String, remedy: &str) -> Self {
        Self::Refused { problem, remedy: remedy.to_owned() }
    }
}
