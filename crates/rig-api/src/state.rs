//! What is stored under `RIG_HOME`: its size, its soundness, and removing parts of it.

use std::num::NonZeroU32;
use std::path::PathBuf;

use jiff::Timestamp;
use rig_model::{ConversationId, RigName};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct MeasureState;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct CheckState;

/// Makes indexes again from the vault, after recovering the database if it is broken.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct RebuildState;

/// Removes all that is beyond the retention bounds.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct CollectGarbage;

/// Removes all that is kept of one conversation.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Forget {
    pub conversation: ConversationId,
}

rig_model::words! {
    #[schemars(rename = "Class")]
    pub enum StateClass {
        Persistent = "persistent",
        Rebuildable = "rebuildable",
        Discardable = "discardable",
    }
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "Usage")]
pub struct StateUsage {
    pub home: PathBuf,
    pub total_bytes: u64,
    pub parts: Vec<StatePart>,
    pub bounds: RetentionBounds,
    /// Where the bounds are set.
    pub config_file: PathBuf,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "Part")]
pub struct StatePart {
    pub class: StateClass,
    /// An open set of words.
    pub name: String,
    pub bytes: u64,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Collected {
    pub removed: Pruned,
    pub freed_bytes: u64,
}

/// The `[retention]` section of the config file.
#[derive(Debug, Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
#[schemars(rename = "Bounds")]
pub struct RetentionBounds {
    /// For each rig, of each kind.
    pub snapshots: NonZeroU32,
    /// For each rig, with their receipts and packets.
    pub attempts: NonZeroU32,
    /// Of the database.
    pub backups: NonZeroU32,
    /// In the journal.
    pub events: NonZeroU32,
    /// Damaged files that were replaced: for each conversation, and of the database.
    pub set_aside: NonZeroU32,
    /// For each seat.
    pub former_conversations: u32,
}

impl Default for RetentionBounds {
    fn default() -> Self {
        let [snapshots, attempts, backups, events, set_aside] =
            [50, 100, 5, 10_000, 5].map(|count| NonZeroU32::new(count).unwrap_or(NonZeroU32::MIN));
        Self { snapshots, attempts, backups, events, set_aside, former_conversations: 50 }
    }
}

/// How many of each were removed.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Pruned {
    pub snapshots: usize,
    pub attempts: usize,
    pub backups: usize,
    pub events: usize,
    pub definitions: usize,
    pub set_aside: usize,
    pub former_conversations: usize,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct StateCheck {
    pub sound: bool,
    pub snapshot_count: usize,
    pub conversation_count: usize,
    pub findings: Vec<StateFinding>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "Finding")]
pub struct StateFinding {
    /// An open set of words.
    pub code: String,
    pub detail: String,
    pub remedy: String,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Rebuilt {
    /// Null if the database was sound.
    pub recovery: Option<Recovery>,
    /// The conversations whose index and counts were made again.
    pub conversation_count: usize,
    /// What `rig state check` still finds.
    pub findings: Vec<StateFinding>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Recovery {
    /// What was wrong with the database.
    pub cause: String,
    /// The folder that holds it now, with its log. Null if it was missing.
    pub kept_aside: Option<PathBuf>,
    /// When the backup that was used was taken. Null if there was no sound one.
    #[schemars(with = "Option<String>")]
    pub backup_taken_at: Option<Timestamp>,
    pub rigs: Vec<RigName>,
    /// What did not come back.
    pub missing: Vec<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Forgotten {
    pub resume_token: ConversationId,
    /// How many receipts lost their packet and their quotations.
    pub receipt_count: usize,
    /// The addresses of the seats whose occupant it still is.
    pub occupant_of: Vec<String>,
    /// The runtime's own files, which rig never deletes.
    pub remaining_files: Vec<PathBuf>,
    pub warnings: Vec<String>,
}

/// Such as `1.5 MiB`.
pub fn byte_size(bytes: u64) -> String {
    match (bytes.checked_ilog2().unwrap_or(0) / 10).min(4) {
        0 => format!("{bytes} B"),
        power => {
            let unit = ["KiB", "MiB", "GiB", "TiB"][power as usize - 1];
            format!("{:.1} {unit}", bytes as f64 / (1_u64 << (10 * power)) as f64)
        }
    }
}
