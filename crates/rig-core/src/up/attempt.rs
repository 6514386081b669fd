//! What the steps share once an attempt is on record.

use std::time::{Duration, Instant};

use jiff::Timestamp;
use rig_api::{Monitor, SeatProgress};
use rig_model::{Address, AttemptId, Redactor, SnapshotId};

use super::goal::Goal;
use crate::environment::Environments;

pub(super) struct Attempt<'a> {
    pub id: AttemptId,
    /// The snapshot that is being restored, or else the one taken before the restore.
    pub snapshot: Option<SnapshotId>,
    pub goal: &'a Goal,
    pub environments: &'a Environments,
    pub redactor: Redactor,
    pub key: &'a rig_home::Key,
    /// How long each launched seat has to pass its checks.
    pub timeout: Duration,
    pub started_at: Timestamp,
    /// The same moment as `started_at`, for measuring durations.
    pub began: Instant,
    pub monitor: Monitor<'a>,
}

impl Attempt<'_> {
    pub(super) fn report_progress(&self, address: &Address, progress: SeatProgress) {
        (self.monitor.on_progress)(address, progress);
    }
}
