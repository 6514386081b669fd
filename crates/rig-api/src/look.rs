//! Reading a seat's screen and its conversation.

use rig_model::{Address, ConversationId, LaunchId, RigName, Role, SeatId};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::names::SeatRef;

/// Reads the end of a seat's pane, scrollback included.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct CaptureScreen {
    pub seat: SeatRef,
    pub lines: usize,
}

/// Reads the last messages of a seat's conversation.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct ReadTranscript {
    pub seat: SeatRef,
    pub tail: usize,
    /// Only messages that hold this text.
    pub grep: Option<String>,
}

/// Reads what a pane shows now, with its colours. It is cheap enough to ask several times a second.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct ViewPane {
    pub seat: Address,
    /// As the seat's overview gave it.
    pub pane: Option<PaneHandle>,
}

/// Names a pane. tmux reuses its ids, so the launch is part of the name.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct PaneHandle {
    pub id: String,
    pub launch: LaunchId,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct StyledLine {
    pub text: String,
    /// SGR codes such as `1;31`, each with the byte of `text` from which it holds. That may be past
    /// the end, since a style holds on into the next line.
    pub styles: Vec<(usize, String)>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Capture {
    pub rig_name: RigName,
    pub logical_id: SeatId,
    pub content: String,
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
