//! Snapshots of a rig.

use jiff::Timestamp;
use rig_model::{RigName, SnapshotId, SnapshotKind};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct TakeSnapshot {
    /// Without one, the project's rig.
    pub rig: Option<String>,
}

/// Lists them, newest first.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct ListSnapshots {
    /// Without one, the project's rig.
    pub rig: Option<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct SnapshotReport {
    pub rig_name: RigName,
    pub snapshot_id: SnapshotId,
    pub warnings: Vec<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct SnapshotSummary {
    pub snapshot_id: SnapshotId,
    pub rig_name: RigName,
    pub kind: SnapshotKind,
    #[schemars(with = "String")]
    pub created_at: Timestamp,
    pub corrupt: bool,
    pub node_count: usize,
    pub message_count: usize,
}
