//! Checking a spec, and what it gives each seat.

use std::path::PathBuf;

use rig_model::spec::{Conflict, Problem};
use rig_model::{Edge, FailureReason, RigName, SeatId};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Checks a `rig.yaml` or an `agent.yaml`, with every file that it names.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct ValidateSpec {
    pub file: PathBuf,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Inspect {
    /// A spec, or the name of a rig for its stored spec. Without either, the project's.
    pub spec_or_name: Option<String>,
}

/// A spec with problems is an error instead, with exit status 2.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "Valid")]
pub struct ValidSpec {
    pub valid: bool,
    pub name: String,
    /// Null for an agent.
    pub seats: Option<Vec<SeatId>>,
    /// The seats that could not be launched on this machine. With any, the exit status is 1.
    pub refused: Vec<RefusedSeat>,
    pub warnings: Vec<Problem>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct RefusedSeat {
    pub logical_id: SeatId,
    pub reason: FailureReason,
    pub detail: String,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Inspection {
    pub rig_name: RigName,
    pub spec_path: PathBuf,
    pub nodes: Vec<InspectedSeat>,
    pub edges: Vec<Edge>,
    pub conflicts: Vec<Conflict>,
    pub warnings: Vec<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "InspectedNode")]
pub struct InspectedSeat {
    pub logical_id: SeatId,
    pub runtime: String,
    pub cwd: PathBuf,
    pub given: Vec<GivenItem>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "Given")]
pub struct GivenItem {
    /// An open set of words, such as `skill`, `guidance` or `model`.
    pub kind: String,
    /// What the seat knows it by, or a setting's value. A variable's value is never shown.
    pub name: String,
    pub source: String,
    pub version: Option<String>,
    /// Whether a later source took the bare name.
    pub shadowed: bool,
}
