//! A seat's latest launch, and what was found and done before it.

use std::path::PathBuf;

use rig_model::{
    Address, AttemptId, Boundary, Check, ConversationId, FreshReason, InFlight, LaunchId, Loss,
    OutcomeSummary, Repair,
};
use serde::{Deserialize, Serialize};

use crate::column::{Columns, Json, seat_key};
use crate::conversations::ConfigLocation;
use crate::definitions::DefinitionHash;
use crate::error::Result;
use crate::store::Store;

/// Recorded before the pane is opened, so that a killed attempt can be finished by the next.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct LaunchRecord {
    pub id: LaunchId,
    pub definition: DefinitionHash,
    pub runtime: String,
    pub cwd: PathBuf,
    pub purpose: LaunchPurpose,
    /// `None` for a runtime that has no conversation.
    #[serde(rename = "place")]
    pub location: Option<ConfigLocation>,
    #[serde(rename = "isShell")]
    pub kind: LaunchKind,
    /// The conversation that this fresh start replaces.
    pub replaces: Option<ConversationId>,
}

impl LaunchRecord {
    pub fn is_repair_shell(&self) -> bool {
        self.kind == LaunchKind::RepairShell
    }

    /// False if it holds a conversation, and that is another runtime's.
    pub fn can_be_resumed_by(&self, runtime: &str) -> bool {
        self.location.is_none() || self.runtime == runtime
    }

    /// Whether mail may be delivered to this launch. One that stopped at a dialog takes mail once
    /// its runtime shows the conversation that it was launched for.
    pub fn takes_mail(&self, outcome: &OutcomeSummary, shown: Option<&ConversationId>) -> bool {
        let is_right = |shown| self.purpose.token().is_none_or(|wanted| wanted == shown);
        !outcome.status.needs_a_person() || (outcome.is_dialog() && shown.is_some_and(is_right))
    }
}

/// What a launch runs in the seat's pane. It is stored as a boolean, which running launchers read.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "bool", into = "bool")]
pub enum LaunchKind {
    /// The seat's own runtime or command.
    Seat,
    /// A shell for a person to repair the seat in.
    RepairShell,
}

impl From<bool> for LaunchKind {
    fn from(is_shell: bool) -> Self {
        if is_shell { Self::RepairShell } else { Self::Seat }
    }
}

impl From<LaunchKind> for bool {
    fn from(kind: LaunchKind) -> Self {
        kind == LaunchKind::RepairShell
    }
}

/// Whether a launch starts a new conversation or resumes one.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum LaunchPurpose {
    Fresh { because: FreshReason, token: Option<ConversationId> },
    Resume { token: ConversationId },
}

impl LaunchPurpose {
    pub fn token(&self) -> Option<&ConversationId> {
        match self {
            Self::Fresh { token, .. } => token.as_ref(),
            Self::Resume { token } => Some(token),
        }
    }
}

/// What was found and done before a launch, which its receipt needs afterwards.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct LaunchNotes {
    /// `None` for a launch by hand.
    pub attempt: Option<AttemptId>,
    pub argv: Vec<String>,
    pub history: Check,
    pub repairs: Vec<Repair>,
    pub accepted_loss: Option<Loss>,
    pub boundaries: Vec<Boundary>,
    pub in_flight: Vec<InFlight>,
    #[serde(rename = "unheard")]
    pub pending_note: Option<PendingNote>,
    /// The packet that a fresh conversation was pointed at.
    pub handover: Option<PathBuf>,
}

/// How the detail of a withdrawn history check begins. The stored format has no other sign of it.
const WITHDRAWN: &str = "it changed after it was checked";

impl LaunchNotes {
    pub fn new(history: Check) -> Self {
        Self {
            handover: None,
            attempt: None,
            argv: Vec::new(),
            history,
            repairs: Vec::new(),
            accepted_loss: None,
            boundaries: Vec::new(),
            in_flight: Vec::new(),
            pending_note: None,
        }
    }

    /// Records that the conversation's files changed between their check and the runtime's
    /// loading them. This voids the check, and any loss that was accepted on the basis of it.
    pub fn withdraw_history_check(&mut self, why: &str) {
        self.history = Check::failed(format!("{WITHDRAWN}: {why}"));
        self.accepted_loss = None;
    }

    /// Whether the runtime may have loaded other bytes than those that were checked. If so, no
    /// later check of the files can show what it holds.
    pub fn is_history_check_withdrawn(&self) -> bool {
        self.history.detail.starts_with(WITHDRAWN)
    }
}

/// A note that tells the model what changed while its seat was down. It counts as delivered once
/// a new prompt is recorded.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct PendingNote {
    #[serde(rename = "news")]
    pub changes: Vec<String>,
    /// How many prompts the conversation had when the note was written.
    pub prompts: usize,
}

impl Store {
    pub fn launch_notes(&self, address: &Address) -> Result<Option<LaunchNotes>> {
        let sql = "SELECT launch_notes FROM seats WHERE rig = ? AND id = ?";
        Ok(self.row(sql, seat_key(address), |row| row.maybe_json(0))?.flatten())
    }

    pub fn set_launch(
        &self,
        address: &Address,
        launch: &LaunchRecord,
        notes: &LaunchNotes,
    ) -> Result<()> {
        self.transaction(|| {
            self.update_seat(address, "launch", Json(launch))?;
            self.update_seat(address, "launch_notes", Json(notes))
        })
    }

    /// Deletes the seat's launch notes and workspace state, which may quote its conversation.
    pub fn delete_launch_notes(&self, address: &Address) -> Result<()> {
        let sql =
            "UPDATE seats SET launch_notes = NULL, surroundings = NULL WHERE rig = ? AND id = ?";
        self.execute(sql, seat_key(address)).map(drop)
    }
}
