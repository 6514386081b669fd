//! Writing a first spec.

use std::path::PathBuf;

use rig_model::SeatId;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Writes `rig.yaml` for the runtimes that are installed. It never replaces a file.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Init {
    /// Absolute.
    pub folder: PathBuf,
    pub template: Template,
}

rig_model::words! {
    pub enum Template {
        /// One agent.
        Solo = "solo",
        /// One agent writes, and another checks.
        Pair = "pair",
        /// A lead, a writer, a reviewer and a tester.
        Team = "team",
    }
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "Created")]
pub struct CreatedSpec {
    pub spec_path: PathBuf,
    pub rig_name: String,
    pub template: Template,
    pub nodes: Vec<CreatedSeat>,
    /// Whether a runtime will ask if it may work in this folder, unless `up` is given `--trust`.
    pub needs_trust: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct CreatedSeat {
    pub logical_id: SeatId,
    pub runtime: String,
}
