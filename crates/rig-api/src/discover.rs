//! Conversations that exist already, for a seat to adopt.

use std::path::PathBuf;

use jiff::Timestamp;
use rig_model::{Answer, ConversationId};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Lists those that were begun in a folder, newest first.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Discover {
    pub folder: PathBuf,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "Found")]
pub struct DiscoveredConversation {
    pub runtime: String,
    pub resume_token: ConversationId,
    #[schemars(with = "String")]
    pub modified_at: Timestamp,
    pub first_prompt: Option<String>,
    /// Whether a process has it open now.
    pub open: Answer,
    /// The address of the seat whose occupant it is.
    pub seat: Option<String>,
    pub transcript_path: PathBuf,
}
