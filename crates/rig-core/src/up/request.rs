//! What an attempt is asked to do.

use std::time::Duration;

use rig_api::Folder;
use rig_model::{Address, ConversationId, Env, RigName, SeatId, SnapshotId};

/// How long a launched seat has to prove itself.
pub(crate) const DEFAULT_TIMEOUT: Duration = Duration::from_secs(60);

#[derive(Debug, Clone)]
pub(crate) struct UpRequest {
    pub target: Target,
    /// The variables of the person who typed the command; `None` for an unattended restore.
    pub caller: Option<Env>,
    /// From `--env`.
    pub overrides: Env,
    /// Variables to forget, whether inherited or overridden.
    pub unset: Vec<String>,
    pub trust: bool,
    /// Seats, here and below, are as typed.
    pub fresh: Vec<String>,
    pub accept_loss: Vec<String>,
    /// Their transcripts are taken as they are on disk, and are not repaired.
    pub as_is: Vec<String>,
    pub restart: Vec<String>,
    pub resume: Vec<(String, ConversationId)>,
    /// `--resume` is offered as the answer to a doubt about who holds a conversation. An adoption is no such answer.
    pub is_adoption: bool,
    /// For a plan only: the seats in `restart` are taken to have crashed instead.
    pub supposes_crash: bool,
    /// Launches no seat but these. Live ones are reported all the same.
    pub only: Option<Vec<SeatId>>,
    pub timeout: Duration,
}

impl UpRequest {
    pub(crate) fn new(target: Target, caller: Option<Env>) -> Self {
        Self {
            target,
            caller,
            overrides: Env::default(),
            unset: Vec::new(),
            trust: false,
            fresh: Vec::new(),
            accept_loss: Vec::new(),
            as_is: Vec::new(),
            restart: Vec::new(),
            resume: Vec::new(),
            is_adoption: false,
            only: None,
            supposes_crash: false,
            timeout: DEFAULT_TIMEOUT,
        }
    }
}

#[derive(Debug, Clone)]
pub(crate) enum Target {
    /// A spec, or the name of a rig whose spec is read again. Without either, `./rig.yaml`.
    Typed {
        spec_or_name: Option<String>,
        name: Option<RigName>,
        cwd: Folder,
    },
    /// The stored spec, leaving alone whatever was stopped on purpose.
    Stored(RigName),
    /// The stored spec, for the sake of one seat, even if that was stopped on purpose.
    Seat(Address),
    Snapshot(SnapshotId),
}
