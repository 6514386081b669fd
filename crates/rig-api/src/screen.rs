//! Reading a seat's screen.

use rig_model::{Address, LaunchId, RigName, SeatId};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::names::SeatRef;

/// Reads the end of a seat's pane, scrollback included.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct CaptureScreen {
    pub seat: SeatRef,
    pub lines: usize,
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
