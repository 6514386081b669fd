//! Rehearsing a restore on copies, against a stub model.

use std::time::Duration;

use rig_model::{ConversationId, RigName, SeatId};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Drill {
    /// Without one, the project's rig.
    pub rig: Option<String>,
    /// How long each runtime may take, if not the usual time.
    pub timeout: Option<Duration>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "Drill")]
pub struct DrillReport {
    pub rig_name: RigName,
    pub passed: bool,
    /// One for each agent seat.
    pub nodes: Vec<DrilledSeat>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct DrilledSeat {
    pub logical_id: SeatId,
    pub runtime: String,
    /// The installed version that was rehearsed. Null if none was, or it did not say.
    pub runtime_version: Option<String>,
    pub resume_token: Option<ConversationId>,
    pub passed: bool,
    /// The prompts and replies that the transcript holds since its last compaction.
    pub expected_messages: usize,
    /// How many of those reached the model, whole and in their order.
    pub received_messages: usize,
    pub detail: String,
}
