//! What stands between this machine and a working team.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Doctor {
    /// Where `rig up` would be typed. Absolute.
    pub folder: PathBuf,
}

rig_model::words! {
    #[schemars(rename = "Verdict")]
    pub enum DoctorResult {
        Ok = "ok",
        /// Worth knowing. A team can run all the same.
        Note = "note",
        /// It could not be learned.
        Unknown = "unknown",
        /// A person has to mend it.
        Problem = "problem",
    }
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "Finding")]
pub struct DoctorFinding {
    /// An open set: `tmux`, `spec`, `codex`, `codex.login`, `database` and so on.
    pub check: String,
    pub result: DoctorResult,
    pub detail: String,
    /// Null when the result is `ok`.
    pub remedy: Option<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Diagnosis {
    /// Whether no result is `problem`.
    pub healthy: bool,
    pub checks: Vec<DoctorFinding>,
    /// The command that starts a team in this folder.
    pub next_command: String,
}
