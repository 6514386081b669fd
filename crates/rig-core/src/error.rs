//! Why a command was refused. A seat that does not come back is an outcome, not an error.

use std::path::PathBuf;

use rig_model::{
    Address, AttemptId, ConversationId, Explain, OutcomeKind, RigName, SnapshotId, closest_name,
};
use rig_store::RigRecord;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("there is no rig or spec named {typed:?}")]
    RigNotFound { typed: String, nearest: Option<String> },
    #[error("{}", match spec {
        Some(spec) => format!("no rig was started from {}", spec.display()),
        None => "this folder is in no project that has a rig.yaml".to_owned(),
    })]
    NoRigHere { spec: Option<PathBuf>, known: Vec<String> },
    #[error("there is no seat {typed:?} yet: no rig was started from {}", spec.display())]
    SeatNotStarted { typed: String, spec: PathBuf },
    #[error("the processes of {0} cannot be seen from here, so nothing was done")]
    OutOfSight(Address),
    #[error("there is no seat {typed:?}")]
    SeatNotFound { typed: String, nearest: Option<String> },
    #[error("RIG_SEAT names {0}, which is no longer a seat of this home")]
    SeatGone(String),
    #[error("{what} is out of the reach of {caller}")]
    OutOfReach { caller: Address, what: String },
    #[error("{typed} could be more than one {what}")]
    Ambiguous { what: &'static str, typed: String, matches: Vec<String> },
    #[error("the name {name} belongs to the rig of {}", path.display())]
    NameTaken {
        name: RigName,
        path: PathBuf,
        /// The spec that wants the name, if it was typed.
        typed: Option<String>,
    },
    #[error("another command is still changing rig {0}")]
    RigBusy(RigName),
    #[error("rig {0} is running")]
    RigRunning(RigName),
    #[error("there is no snapshot {0}")]
    SnapshotNotFound(SnapshotId),
    #[error("snapshot {id} is corrupt")]
    SnapshotCorrupt { id: SnapshotId, rig: RigName },
    #[error("{problem}")]
    BadChoice { problem: String, remedy: String },
    #[error("{0} has no outcome yet")]
    NoAttempt(Address),
    #[error(
        "{address} is {status}, and only a failed or attention_required seat can be reconciled"
    )]
    NotUpgradable { address: Address, status: OutcomeKind },
    #[error("there is no receipt for {address}{}", attempt.map(|id| format!(" in attempt {id}")).unwrap_or_default())]
    NoReceipt { address: Address, attempt: Option<AttemptId> },
    #[error("{0} has no conversation")]
    NoConversation(Address),
    #[error("{0} has no pane")]
    NoPane(Address),
    #[error("{0} is running")]
    SeatRunning(Address),
    #[error("{0} is still in its spec")]
    SeatInSpec(Address),
    #[error("these processes outlived SIGKILL: {}", .0.join(", "))]
    Unstoppable(Vec<String>),
    #[error("this is not running in a seat of any rig")]
    NotInASeat,
    #[error("rig {0} is not running")]
    RigNotRunning(RigName),
    #[error("conversation {0} is open")]
    ConversationOpen(ConversationId),
    #[error("rig keeps nothing of conversation {0}")]
    ConversationNotFound(ConversationId),
    #[error("another command is still {0}")]
    Busy(String),
    #[error("the drill was interrupted")]
    Interrupted,
    #[error("HOME is not set, so the runtimes have nowhere to keep conversations")]
    NoHome,
    /// The error of another crate, which explains itself.
    #[error("{0}")]
    Caused(Box<dyn Explain + Send + Sync>),
}

/// An error of another crate or of one feature, which `?` may turn into an [`Error`].
pub trait Cause: Explain + Send + Sync + 'static {}

impl Cause for rig_history::HistoryError {}
impl Cause for rig_home::ConfigError {}
impl Cause for rig_home::DiskError {}
impl Cause for rig_home::SealError {}
impl Cause for rig_host::TmuxError {}
impl Cause for rig_mail::MailError {}
impl Cause for rig_model::NameError {}
impl Cause for rig_queue::QueueError {}
impl Cause for rig_receipt::PacketError {}
impl Cause for rig_seat::SeatError {}
impl Cause for rig_spec::Invalid {}
impl Cause for rig_store::StoreError {}

impl<E: Cause> From<E> for Error {
    fn from(cause: E) -> Self {
        Self::Caused(Box::new(cause))
    }
}

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    pub(crate) fn rig_not_found(typed: &str, rigs: &[RigRecord]) -> Self {
        let nearest =
            closest_name(typed, rigs.iter().map(|rig| rig.name.as_str())).map(str::to_owned);
        Self::RigNotFound { typed: typed.to_owned(), nearest }
    }

    pub(crate) fn bad_choice(problem: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self::BadChoice { problem: problem.into(), remedy: remedy.into() }
    }
}

impl Explain for Error {
    fn code(&self) -> &'static str {
        match self {
            Self::RigNotFound { .. } | Self::NoRigHere { .. } => "rig_not_found",
            Self::SeatNotFound { .. } | Self::SeatNotStarted { .. } | Self::SeatGone(_) => {
                "seat_not_found"
            }
            Self::OutOfSight(_) => "seat_state_unknown",
            Self::OutOfReach { .. } => "not_permitted",
            Self::Ambiguous { .. } => "ambiguous_name",
            Self::NameTaken { .. } => "rig_name_taken",
            Self::RigBusy(_) | Self::Busy(_) => "rig_busy",
            Self::RigRunning(_) => "rig_not_stopped",
            Self::SnapshotNotFound(_) => "snapshot_not_found",
            Self::SnapshotCorrupt { .. } => "snapshot_unusable",
            Self::BadChoice { .. } => "invalid_argument",
            Self::NoAttempt(_) => "no_attempt",
            Self::NotUpgradable { .. } => "outcome_not_upgradable",
            Self::NoReceipt { .. } => "receipt_not_found",
            Self::NoConversation(_) => "no_conversation",
            Self::NoPane(_) => "seat_not_running",
            Self::SeatRunning(_) => "seat_running",
            Self::SeatInSpec(_) => "seat_in_spec",
            Self::Unstoppable(_) => "stop_failed",
            Self::NotInASeat => "not_in_seat",
            Self::RigNotRunning(_) => "rig_not_running",
            Self::ConversationOpen(_) => "conversation_in_use",
            Self::ConversationNotFound(_) => "conversation_not_found",
            Self::Interrupted => "interrupted",
            Self::NoHome => "no_home",
            Self::Caused(cause) => cause.code(),
        }
    }

    fn hint(&self) -> String {
        match self {
            Self::RigNotFound { nearest: Some(name), .. }
            | Self::SeatNotFound { nearest: Some(name), .. } => {
                format!("Did you mean {name}?")
            }
            Self::RigNotFound { .. } | Self::SeatNotFound { .. } => {
                "`rig ps` lists the rigs and their seats.".into()
            }
            Self::SeatGone(_) => {
                "Ask the person who runs the team, who can do this from outside its seats.".into()
            }
            Self::OutOfReach { .. } => {
                "Ask the person who runs the team, who can do this from outside its seats, or give this seat `reaches: [RIG]` in its spec and run `rig up` there.".into()
            }
            Self::OutOfSight(_) => {
                "In a sandbox, use rig's MCP tools or run the command outside it. If the seat runs on another host, run the command there.".into()
            }
            Self::NoRigHere { spec: Some(_), known } if !known.is_empty() => {
                format!("Start it with `rig up`, or name one of: {}.", known.join(", "))
            }
            Self::NoRigHere { spec: Some(_), .. } | Self::SeatNotStarted { .. } => {
                "Start it with `rig up`.".into()
            }
            Self::NoRigHere { known, .. } if known.is_empty() => {
                "Start one with `rig init && rig up`.".into()
            }
            Self::NoRigHere { known: names, .. } | Self::Ambiguous { matches: names, .. } => {
                format!("Name one of: {}.", names.join(", "))
            }
            Self::NameTaken { name, path, typed } => {
                let spec = typed.as_deref().and_then(|spec| shlex::try_quote(spec).ok());
                let up = spec.map_or("rig up".to_owned(), |spec| format!("rig up {spec}"));
                if path.exists() {
                    format!(
                        "Run this one beside it with `{up} --name {name}-2`, or, if you mean the other, run `rig up {name}`."
                    )
                } else {
                    format!(
                        "That file is gone. If it has moved here, take the rig along with `{up} --name {name}`. If this is another project, run `{up} --name {name}-2`."
                    )
                }
            }
            Self::RigBusy(_) | Self::Busy(_) => "Let it finish, then run this command again.".into(),
            Self::RigRunning(rig) => format!("Stop it first with `rig down {rig}`."),
            Self::SnapshotNotFound(_) => "`rig snapshot list NAME` lists a rig's snapshots.".into(),
            Self::SnapshotCorrupt { rig, .. } => {
                format!(
                    "Choose another from `rig snapshot list {rig}`, or use the newest state with `rig up {rig}`."
                )
            }
            Self::BadChoice { remedy, .. } => remedy.clone(),
            Self::NoAttempt(address) | Self::NoPane(address) => {
                format!("Start it with `rig up {}`.", address.rig)
            }
            Self::NotUpgradable { address, status: OutcomeKind::AwaitingDecision } => {
                format!("`rig up {}` prints its choices.", address.rig)
            }
            Self::NotUpgradable { address, .. } => format!(
                "There is nothing to prove. If it is not running, `rig up {}` brings it back.",
                address.rig
            ),
            Self::NoReceipt { address, .. } => {
                format!("`rig receipt list --rig {}` lists what there is.", address.rig)
            }
            Self::NoConversation(address) => {
                format!("See its screen with `rig capture {address}`.")
            }
            Self::SeatRunning(address) => format!(
                "Look in with `rig attach {address}`, or stop it with `rig down --seat {address}`."
            ),
            Self::SeatInSpec(address) => {
                format!(
                    "Take it out of the spec and run `rig up` first, or park it with `rig down --seat {address}`."
                )
            }
            Self::Unstoppable(_) => {
                "They may be waiting for a disk. Run the command again once they are gone.".into()
            }
            Self::NotInASeat => {
                "Name a seat: in a tool's arguments, or as in `rig whoami --session SEAT` and `rig queue list --destination SEAT`.".into()
            }
            Self::RigNotRunning(rig) => format!("Start it with `rig up {rig}`."),
            Self::ConversationOpen(_) => {
                "Stop its seat with `rig down --seat SEAT`, or quit the agent that has it.".into()
            }
            Self::ConversationNotFound(_) => {
                "`rig ps --nodes --json` and `rig discover` give tokens.".into()
            }
            Self::Interrupted => "Its copies were removed, and nothing else was touched.".into(),
            Self::NoHome => "Set HOME, then run the command again.".into(),
            Self::Caused(cause) => cause.hint(),
        }
    }
}
