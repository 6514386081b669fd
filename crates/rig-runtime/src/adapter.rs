//! What `rig` needs of a runtime.

use std::path::{Path, PathBuf};

use rig_host::Screen;
use rig_model::{Dialog, Env, ProcessId, Token, UnixMillis};

use crate::{
    Launch, LaunchError, LaunchRequest, Login, Rehearsal, RehearsalRequest, Sending, Transcripts,
    hook,
};

pub trait Runtime: Sync {
    /// The word for it in a spec.
    fn name(&self) -> &'static str;

    /// Decides how to start a seat. Writes nothing, so that `--plan` can call it.
    fn launch(&self, request: &LaunchRequest<'_>) -> Result<Launch, LaunchError>;

    /// `None` for a runtime that has no conversation.
    fn agent(&self) -> Option<&dyn Agent>;
}

pub trait Agent: Sync {
    fn about(&self) -> &'static About;

    fn transcripts(&self) -> &'static dyn Transcripts;

    /// The folder in which a process with this environment keeps its conversations.
    fn config_dir(&self, env: &Env) -> Option<PathBuf>;

    /// A token for a new conversation, where the runtime lets us choose it.
    fn new_token(&self) -> Option<Token>;

    /// What the runtime in a pane says of itself now. Cheap: it starts no process.
    fn observe(&self, pane: &Running<'_>) -> Observation;

    /// The folders in which something changes whenever the observed token or activity does,
    /// besides the seat's own. A change that shows only in the pane's title touches none.
    fn signal_folders(&self, config_dir: &Path) -> Vec<PathBuf>;

    /// Whether any process of this user has the conversation open.
    fn holder(&self, config_dir: &Path, token: &Token) -> Holder {
        self.holder_but(None, config_dir, token)
    }

    /// The same, leaving out the process with this pid.
    fn holder_but(&self, own: Option<u32>, config_dir: &Path, token: &Token) -> Holder;

    /// Reads the input area only, never redrawn history.
    fn read_screen(&self, screen: &Screen) -> Input;

    fn sending(&self) -> &'static Sending;

    /// The tmux keys that say yes to the folder-trust dialog on this screen, if it is that dialog.
    /// A runtime that takes the user's consent as a flag has none.
    fn trust_keys(&self, _screen: &Screen) -> Option<Vec<&'static str>> {
        None
    }

    /// What a person would type to open the conversation by hand.
    fn resume_command(&self, token: &Token) -> Vec<String>;

    /// Reads what the runtime gave a hook on stdin.
    fn read_hook(&self, payload: &[u8]) -> Option<HookEvent> {
        hook::read(payload)
    }

    /// What a [`HookEvent::SessionStarted`] hook prints to give the model `context` without a turn.
    fn hook_reply(&self, context: &str) -> String {
        hook::reply(context)
    }

    /// How to resume a copy of a conversation with no hooks, MCP servers or tools. Writes nothing.
    fn rehearsal(&self, request: &RehearsalRequest<'_>) -> Result<Rehearsal, LaunchError>;

    /// May run the program, which can take a second.
    fn login(&self, env: &Env) -> Login;

    /// Whether it starts in `cwd` without asking about trust, going by the user's saved answers.
    fn is_folder_trusted(&self, env: &Env, cwd: &Path) -> bool;
}

#[derive(Debug)]
pub struct About {
    pub title: &'static str,
    pub program: &'static str,
    pub npm_package: &'static str,
    pub tested_version: &'static str,
    /// Variables besides `HOME` that move the config folder.
    pub config_variables: &'static [&'static str],
    /// Variables that a running agent sets for its children. No seat inherits them.
    pub session_markers: &'static [&'static str],
    /// Variables that turn the transcript off. No seat inherits them either.
    pub transcript_switches: &'static [&'static str],
    /// Whether a turn that its process has not reported must be another process's.
    pub reports_every_turn: bool,
}

/// A launched pane, as an adapter is shown it.
#[derive(Debug, Clone, Copy)]
pub struct Running<'a> {
    /// The process that was started in the pane: the runtime, or a wrapper or shell above it.
    pub child: &'a ProcessId,
    /// The runtime's own process as last observed, which saves searching for it.
    pub known: Option<&'a ProcessId>,
    pub config_dir: &'a Path,
    /// The seat's folder under `RIG_HOME`.
    pub run_dir: &'a Path,
    /// `None` when tmux was not asked.
    pub title: Option<&'a str>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Observation {
    /// The runtime's own process: the topmost one, never a nested run.
    pub process: Option<ProcessId>,
    pub identity: Identity,
    pub activity: Activity,
    pub turns: TurnReport,
    pub version: Option<String>,
}

/// What a runtime says of its turns, apart from its transcript and its hooks.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TurnReport {
    /// This runtime makes no such report, or has made none yet.
    Absent,
    /// The report is there and cannot be read, as when its disk had no room for it.
    Unreadable,
    /// When the newest turn began, if one has. Each record of that turn is stamped no earlier.
    Newest(Option<UnixMillis>),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Identity {
    /// The process itself shows this token, in every way that check 4 asks for.
    Proven { token: Token, evidence: String },
    /// All but the pane's title shows it. `token` is `None` if only the title can tell which.
    NeedsTitle { token: Option<Token> },
    /// Not shown, with what was seen instead.
    Unknown(String),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Activity {
    /// It has reported nothing yet: it is starting, or held at a dialog.
    Unreported,
    Idle,
    Busy,
    NeedsInput,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Holder {
    Nobody,
    /// With its pid, where that can be learned.
    Process(Option<u32>),
    Unknown(String),
}

/// What a pane's input area shows.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Input {
    Empty,
    Draft,
    Dialog(Dialog),
    /// The prompt is there, but the runtime says that it has no login.
    LoggedOut,
    /// Neither a prompt nor a dialog that we know: still drawing, or redesigned.
    Unrecognised,
}

#[derive(Debug, Clone, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum HookEvent {
    SessionStarted {
        token: Token,
    },
    /// A tool call is about to run, unless [`Self::PermissionAsked`] follows.
    ToolStarting {
        call: String,
    },
    /// A tool call waits for a person. The runtimes do not say which, nor when it is answered.
    PermissionAsked,
    /// The runtime has a tool call's result.
    ToolFinished {
        call: String,
    },
    /// The model has finished a turn, whose last record is yet to be written.
    TurnFinished {
        token: Token,
        at: UnixMillis,
    },
    /// Anything else that is worth waking the launcher for.
    Other,
}
