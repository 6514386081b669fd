//! Whether each seat would come back if the power went now.

use rig_model::{ConversationId, RigName, SeatId};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct RestoreCheck {
    /// Without one, every rig within the caller's reach.
    pub rig: Option<String>,
}

rig_model::words! {
    /// From the best to the worst.
    #[schemars(rename = "Verdict")]
    pub enum Restorability {
        Restorable = "restorable",
        WithCaveats = "restorable_with_caveats",
        NotRestorable = "not_restorable",
    }
}

rig_model::words! {
    #[schemars(rename = "Topic")]
    pub enum ForecastTopic {
        History = "history",
        Vault = "vault",
        Recording = "recording",
        Turn = "turn",
        Folder = "folder",
        Program = "program",
        Launch = "launch",
        Environment = "environment",
        Trust = "trust",
        Policy = "policy",
        Stopped = "stopped",
        Disk = "disk",
    }
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Forecast {
    /// The worst of the seats'.
    pub verdict: Restorability,
    pub nodes: Vec<SeatForecast>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct SeatForecast {
    pub rig_name: RigName,
    pub logical_id: SeatId,
    /// The worst of its checks'.
    pub verdict: Restorability,
    pub resume_token: Option<ConversationId>,
    pub checks: Vec<ForecastCheck>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "Observation")]
pub struct ForecastCheck {
    /// An open set of words.
    #[schemars(with = "String")]
    pub check: ForecastTopic,
    pub verdict: Restorability,
    pub evidence: String,
    /// Null where nothing needs doing.
    pub remedy: Option<String>,
}
