//! Receipts and restore packets.

use std::path::PathBuf;

use jiff::Timestamp;
use rig_model::packet::PacketRuntime;
use rig_model::receipt::{Receipt, Reconciliation};
use rig_model::{
    AttemptId, ConversationId, OutcomeKind, OutcomeReason, RigName, RigResult, SeatId, SnapshotId,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::names::SeatRef;

/// Lists the newest attempts, newest first.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct ListAttempts {
    /// Without one, every rig within the caller's reach.
    pub rig: Option<String>,
    pub limit: u32,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct ShowReceipt {
    pub seat: SeatRef,
    /// Without one, the attempt that gave the seat its present outcome.
    pub attempt: Option<AttemptId>,
}

/// Checks that receipts are unedited. Each field that is given narrows the choice.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct VerifyReceipts {
    pub seat: Option<String>,
    pub rig: Option<String>,
    pub attempt: Option<AttemptId>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct WritePacket {
    pub source: PacketSource,
    /// The folder to create.
    pub target: PathBuf,
    pub with_transcript: bool,
    pub notes: PacketNotes,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub enum PacketSource {
    Seat(SeatRef),
    /// A transcript of any supported runtime.
    File(PathBuf),
}

/// What a person adds to a packet's summary. A field that is `None` keeps the summary's own text.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct PacketNotes {
    pub target_rig: Option<String>,
    pub target_runtime: Option<PacketRuntime>,
    pub role_pointer: Option<String>,
    pub current_work_summary: Option<String>,
    pub next_owner: Option<String>,
    pub authority_boundaries: Option<String>,
    pub caveats: Vec<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct ReadPacket {
    pub folder: PathBuf,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct ValidatePacket {
    pub folder: PathBuf,
}

rig_model::words! {
    pub enum AttemptState {
        Running = "running",
        Finished = "finished",
        /// Its command was killed. The next `up` finishes the job.
        Interrupted = "interrupted",
    }
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct AttemptSummary {
    pub attempt_id: AttemptId,
    pub rig_name: RigName,
    pub state: AttemptState,
    #[schemars(with = "String")]
    pub started_at: Timestamp,
    pub snapshot_id: Option<SnapshotId>,
    pub rig_result: Option<RigResult>,
    pub nodes: Vec<ReceiptSummary>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ReceiptSummary {
    pub logical_id: SeatId,
    pub status: OutcomeKind,
    pub reason: Option<OutcomeReason>,
    pub resume_token: Option<ConversationId>,
    pub receipt_path: PathBuf,
}

/// A receipt, with what was appended beside it.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "Shown")]
pub struct ShownReceipt {
    #[serde(flatten)]
    pub receipt: Receipt,
    pub reconciliations: Vec<Reconciliation>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Verification {
    pub valid: bool,
    pub receipts: Vec<VerifiedReceipt>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct VerifiedReceipt {
    pub attempt_id: AttemptId,
    pub rig_name: RigName,
    pub logical_id: SeatId,
    pub problems: Vec<String>,
    /// Its conversation was forgotten, and with it the packet and all that the receipt quoted.
    pub forgotten: bool,
}
