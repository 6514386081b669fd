//! Reading a seat's conversation.

use rig_model::{ConversationId, RigName, Role, SeatId};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::names::SeatRef;

/// Reads the last messages of a seat's conversation.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct ReadTranscript {
    pub seat: SeatRef,
    pub tail: usize,
    /// Only messages that hold this text.
    pub grep: Option<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Transcript {
    pub rig_name: RigName,
    pub logical_id: SeatId,
    pub resume_token: ConversationId,
    /// Of the whole conversation.
    pub message_count: usize,
    pub messages: Vec<ShownMessage>,
}

/// A prompt or a reply that the model is sent. Never a tool result or the runtime's own notes.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "Message")]
pub struct ShownMessage {
    pub role: Role,
    pub text: String,
    pub timestamp: Option<String>,
}
