//! What one attempt did and saw for one seat.

use std::collections::BTreeMap;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::reason::OutcomeReason;
use crate::{
    Address, AttemptId, Boundary, Checks, ConversationId, Exit, Fingerprint, InFlight, Loss,
    Outcome, OutcomeKind, ProcessId, Redactor, Repair, RigName, SeatId, SnapshotId,
};

pub const SCHEMA_VERSION: u32 = 1;

const NOT_SHOWN: [&str; 2] = [
    "That the runtime's login works: no check sends a prompt.",
    "That the runtime's loader gives the model all that is in the transcript: `rig drill` shows that.",
];

crate::words! {
    /// What the attempt did to the seat.
    #[derive(Default)]
    pub enum Action {
        Launched = "launched",
        /// It was alive, and was left alone.
        Kept = "kept",
        #[default]
        None = "none",
    }
}

crate::words! {
    /// What the history was compared with.
    #[schemars(rename = "Baseline")]
    pub enum BaselineKind {
        Recorded = "recorded",
        None = "none",
    }
}

/// What one attempt did and saw for one seat. It is never rewritten.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Receipt {
    schema_version: u32,
    pub attempt_id: AttemptId,
    pub rig_name: RigName,
    pub logical_id: SeatId,
    pub address: String,
    pub outcome: OutcomeKind,
    /// An open set of words; null for `resumed`.
    pub reason: Option<OutcomeReason>,
    pub detail: String,
    pub action: Action,
    pub resume_token: Option<ConversationId>,
    pub checks: Checks,
    /// What the five checks cannot show.
    pub not_shown: Vec<String>,
    pub caveats: Vec<String>,
    pub repairs: Vec<Repair>,
    pub loss: Option<Loss>,
    pub boundaries: Vec<Boundary>,
    pub in_flight: Vec<InFlight>,
    pub snapshot: SnapshotUsed,
    pub baseline: BaselineKind,
    /// The conversation's files as they were checked.
    pub fingerprints: Vec<Fingerprint>,
    pub runtime: String,
    pub runtime_version: Option<String>,
    pub cwd: String,
    pub argv: Vec<String>,
    pub pane: Option<PaneEvidence>,
    pub exit: Option<Exit>,
    /// From the runtime's process up to the pane's.
    pub lineage: Vec<Ancestor>,
    pub timings: Timings,
    /// The BLAKE3 hash of each file of the packet, by name.
    pub packet_files: BTreeMap<String, String>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct SnapshotUsed {
    /// Null when the attempt went by the newest durable state.
    pub id: Option<SnapshotId>,
    pub why: String,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct PaneEvidence {
    /// A path for `tmux -S`.
    pub socket: String,
    pub pane_id: String,
    pub last_screen: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Ancestor {
    #[serde(flatten)]
    pub process: ProcessId,
    pub name: String,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Timings {
    #[schemars(with = "String", extend("format" = "date-time"))]
    pub started_at: Timestamp,
    /// From the attempt's start to this seat's outcome, by a clock that cannot jump.
    pub elapsed_ms: u64,
}

impl Timings {
    pub fn new(started_at: Timestamp, elapsed: std::time::Duration) -> Self {
        Self { started_at, elapsed_ms: u64::try_from(elapsed.as_millis()).unwrap_or(u64::MAX) }
    }
}

impl Receipt {
    /// The receipt of a seat for which nothing was launched. The caller adds what else it knows.
    pub fn new(attempt: AttemptId, address: &Address, outcome: &Outcome, timings: Timings) -> Self {
        let summary = outcome.summary().clone();
        Self {
            schema_version: SCHEMA_VERSION,
            attempt_id: attempt,
            rig_name: address.rig.clone(),
            logical_id: address.seat.clone(),
            address: address.session_name(),
            outcome: summary.status,
            reason: summary.reason,
            detail: summary.detail,
            action: Action::None,
            resume_token: None,
            checks: outcome.checks().clone(),
            not_shown: NOT_SHOWN.map(str::to_owned).into(),
            caveats: Vec::new(),
            repairs: Vec::new(),
            loss: summary.loss,
            boundaries: Vec::new(),
            in_flight: Vec::new(),
            snapshot: SnapshotUsed::default(),
            baseline: BaselineKind::None,
            fingerprints: Vec::new(),
            runtime: String::new(),
            runtime_version: None,
            cwd: String::new(),
            argv: Vec::new(),
            pane: None,
            exit: None,
            lineage: Vec::new(),
            timings,
            packet_files: BTreeMap::new(),
        }
    }

    /// Free text only: a secret that spells a word of the format must not break the format.
    pub fn redact(&mut self, redactor: &Redactor) {
        let texts = std::iter::once(&mut self.detail)
            .chain(details(&mut self.checks, &mut self.loss))
            .chain(&mut self.caveats)
            .chain(&mut self.argv)
            .chain(self.repairs.iter_mut().map(|repair| &mut repair.detail))
            .chain(self.boundaries.iter_mut().map(|boundary| &mut boundary.detail))
            .chain(self.in_flight.iter_mut().map(|call| &mut call.input))
            .chain(self.pane.iter_mut().flat_map(|pane| &mut pane.last_screen));
        redactor.redact_each(texts);
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Reconciliation {
    #[schemars(with = "String", extend("format" = "date-time"))]
    pub at: Timestamp,
    pub upgraded: bool,
    pub status: OutcomeKind,
    pub reason: Option<OutcomeReason>,
    pub checks: Checks,
    pub loss: Option<Loss>,
}

impl Reconciliation {
    pub fn redact(&mut self, redactor: &Redactor) {
        redactor.redact_each(details(&mut self.checks, &mut self.loss));
    }
}

fn details<'a>(
    checks: &'a mut Checks,
    loss: &'a mut Option<Loss>,
) -> impl Iterator<Item = &'a mut String> {
    let Checks { history, pane, process, identity, ready } = checks;
    let of_checks = [history, pane, process, identity, ready].map(|check| &mut check.detail);
    of_checks.into_iter().chain(loss.iter_mut().map(|loss| &mut loss.detail))
}
