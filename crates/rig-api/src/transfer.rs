//! Carrying a rig to another machine in one file.

use std::path::PathBuf;

use rig_model::{ConversationId, RigName, SeatId, SnapshotId};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Export {
    pub rig: String,
    pub archive: PathBuf,
    pub may_replace: bool,
    /// Whether conversations that hold secrets may travel.
    pub with_secrets: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Import {
    pub archive: PathBuf,
    pub mappings: Vec<Mapping>,
    /// In place of the archive's.
    pub name: Option<RigName>,
}

/// What was in the folder `old` is now in `new`. Both are absolute.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Mapping {
    pub old: PathBuf,
    pub new: PathBuf,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Exported {
    pub rig_name: RigName,
    pub path: PathBuf,
    pub bytes: u64,
    pub node_count: usize,
    pub conversation_count: usize,
    /// The folder of its spec, to give to `rig import --map`.
    pub project: PathBuf,
    /// The names of the secrets whose values its conversations hold.
    pub secrets: Vec<String>,
    pub warnings: Vec<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Imported {
    pub rig_name: RigName,
    pub spec_path: PathBuf,
    pub snapshot_id: SnapshotId,
    pub nodes: Vec<ImportedSeat>,
    pub warnings: Vec<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ImportedSeat {
    pub logical_id: SeatId,
    pub runtime: String,
    pub cwd: PathBuf,
    pub resume_token: Option<ConversationId>,
    pub message_count: usize,
}
