//! Stopping, deleting and removing.

use std::time::Duration;

use rig_model::{ConversationId, RigName, SeatId, SnapshotId};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::names::SeatRef;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Down {
    /// A rig's name or spec. Without one, the project's rig, or that of the seats.
    pub rig: Option<String>,
    pub scope: DownScope,
    /// How long to let open turns finish.
    pub wait: Duration,
}

/// How much a [`Down`] takes down.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum DownScope {
    /// Only these seats, as typed. They stay stopped until the next `up`.
    Seats(Vec<String>),
    Rig,
    /// The rig, and then all that is kept of it.
    RigAndState,
}

/// Asks which work and mail would be lost if a rig were deleted.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct ListUnfinished {
    /// Without one, the project's rig.
    pub rig: Option<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Unfinished {
    pub rig: RigName,
    /// One line for each open item, and for each message that has not reached its seat.
    pub lines: Vec<String>,
}

/// Stops and forgets a seat that its spec no longer has.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Remove {
    pub seat: SeatRef,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct DownReport {
    pub rig_name: RigName,
    /// Null when the rig was deleted, or the disk had no room for one.
    pub snapshot_id: Option<SnapshotId>,
    /// The seats that were running.
    pub stopped: Vec<SeatId>,
    /// Those of them that were in the middle of a turn.
    pub cut_off: Vec<SeatId>,
    pub deleted: bool,
    pub warnings: Vec<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct RemoveReport {
    pub rig_name: RigName,
    pub logical_id: SeatId,
    /// Its last conversation, which another seat can adopt.
    pub resume_token: Option<ConversationId>,
    pub warnings: Vec<String>,
}
