//! What every step of one attempt shares.

use std::time::{Duration, Instant};

use jiff::Timestamp;
use rig_api::SeatProgress;
use rig_model::{AttemptId, Redactor, SeatId, SnapshotId};

use super::target::Goal;
use crate::environment::Environments;

pub(super) struct Attempt<'a> {
    pub id: AttemptId,
    pub snapshot: Option<SnapshotId>,
    pub goal: &'a Goal,
    pub environments: &'a Environments,
    pub redactor: Redactor,
    pub key: &'a rig_home::Key,
    pub timeout: Duration,
    pub started_at: Timestamp,
    pub began: Instant,
    pub progress: &'a dyn Fn(&SeatId, SeatProgress),
}
