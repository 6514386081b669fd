//! Looking in: panes, transcripts and receipts. Nothing here changes anything.

use std::collections::VecDeque;
use std::path::PathBuf;

use jiff::Timestamp;
use rig_history::{Baseline, Conversation};
use rig_host::{Pane, process};
use rig_model::{
    Address, AttemptId, Message, Presence, RigName, RigResult, Role, SeatId, SnapshotId, Status,
    Token,
};
use rig_receipt::{Receipt, Reconciliation};
use rig_store::{AttemptRecord, ReceiptRecord, SeatRecord};
use schemars::JsonSchema;
use serde::Serialize;

use crate::{Error, Orchestrator};

rig_model::words! {
    pub enum AttemptState {
        Running = "running",
        Finished = "finished",
        /// Its command was killed. The next `up` finishes the job.
        Interrupted = "interrupted",
    }
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct AttemptSummary {
    pub attempt_id: AttemptId,
    pub rig_name: RigName,
    pub state: AttemptState,
    #[schemars(with = "String")]
    pub started_at: Timestamp,
    pub snapshot_id: Option<SnapshotId>,
    pub rig_result: Option<RigResult>,
    pub nodes: Vec<ReceiptSummary>,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ReceiptSummary {
    pub logical_id: SeatId,
    pub status: Status,
    pub reason: Option<String>,
    pub resume_token: Option<Token>,
    pub receipt_path: PathBuf,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Capture {
    pub rig_name: RigName,
    pub logical_id: SeatId,
    pub content: String,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Transcript {
    pub rig_name: RigName,
    pub logical_id: SeatId,
    pub resume_token: Token,
    /// Of the whole conversation.
    pub message_count: usize,
    pub messages: Vec<ShownMessage>,
}

/// A prompt or a reply that the model is sent. Never a tool result or the runtime's own notes.
#[derive(Debug, Clone, Serialize, JsonSchema)]
#[schemars(rename = "Message")]
pub struct ShownMessage {
    pub role: Role,
    pub text: String,
    pub timestamp: Option<String>,
}

/// A receipt, with what was appended beside it.
#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Shown")]
pub struct ShownReceipt {
    #[serde(flatten)]
    pub receipt: Receipt,
    pub reconciliations: Vec<Reconciliation>,
}

impl Orchestrator {
    /// The panes of those seats that have one, live or dead, in order.
    pub fn panes(&self, seats: &[SeatRecord]) -> Result<Vec<Pane>, Error> {
        let seen = self.glance(seats);
        seen.first()
            .and_then(|seen| seen.tmux_failure())
            .map_or(Ok(()), |failure| Err(failure.clone()))?;
        Ok(seen.into_iter().filter_map(|seen| seen.pane).collect())
    }

    pub fn pane(&self, seat: &SeatRecord) -> Result<Pane, Error> {
        self.panes(std::slice::from_ref(seat))?
            .pop()
            .ok_or_else(|| Error::NoPane(seat.address.clone()))
    }

    /// The last `lines` lines of the seat's pane.
    pub fn capture(&self, seat: &SeatRecord, lines: usize) -> Result<Capture, Error> {
        // Cut last, so that no choice of `lines` shows the end of a secret without its beginning.
        let whole = self.tmux.capture(&self.pane(seat)?, usize::MAX)?;
        let whole = whole.redacted(self.callers_redactor()?);
        let all: Vec<_> = whole.lines().collect();
        let content = all[all.len().saturating_sub(lines)..].join("\n");
        Ok(Capture {
            rig_name: seat.address.rig.clone(),
            logical_id: seat.address.seat.clone(),
            content,
        })
    }

    /// The last `tail` messages of the seat's conversation that hold `needle`.
    pub fn transcript(
        &self,
        seat: &SeatRecord,
        tail: usize,
        needle: Option<&str>,
    ) -> Result<Transcript, Error> {
        let (conversation, baseline) = self.history(seat)?;
        let (mut messages, mut message_count) = (VecDeque::new(), 0);
        let redactor = self.callers_redactor()?;
        conversation.messages(&baseline, |Message { role, text, timestamp }| {
            // Before the search, which would otherwise give a secret away letter by letter.
            let message = ShownMessage { role, text: text.redacted(redactor), timestamp };
            message_count += 1;
            messages.extend(
                Some(message).filter(|it| needle.is_none_or(|needle| it.text.contains(needle))),
            );
            messages.drain(..messages.len().saturating_sub(tail));
            Ok(())
        })?;
        let Address { rig: rig_name, seat: logical_id } = seat.address.clone();
        Ok(Transcript {
            rig_name,
            logical_id,
            resume_token: conversation.token,
            message_count,
            messages: messages.into(),
        })
    }

    /// The seat's occupant, and what is on record of it.
    pub fn history(&self, seat: &SeatRecord) -> Result<(Conversation, Baseline), Error> {
        let conversation =
            self.occupant_record(seat)?.and_then(|record| self.conversation(&record));
        let conversation =
            conversation.ok_or_else(|| Error::NoConversation(seat.address.clone()))?;
        let baseline = self.store.baseline(&conversation.token)?;
        Ok((conversation, baseline))
    }

    /// The newest attempts of one rig or of all, newest first.
    pub fn attempts(
        &self,
        only: Option<&RigName>,
        limit: u32,
    ) -> Result<Vec<AttemptSummary>, Error> {
        let mut attempts = Vec::new();
        for rig in self.rigs()?.iter().filter(|rig| only.is_none_or(|only| *only == rig.name)) {
            attempts.extend(self.store.attempts(&rig.name, limit)?);
        }
        attempts.sort_by_key(|attempt| std::cmp::Reverse(attempt.id));
        attempts
            .into_iter()
            .take(limit as usize)
            .map(|attempt| self.summarise_attempt(attempt))
            .collect()
    }

    fn summarise_attempt(&self, attempt: AttemptRecord) -> Result<AttemptSummary, Error> {
        let state = match (attempt.finished_at, process::presence(&attempt.process)) {
            (Some(_), _) => AttemptState::Finished,
            (None, Presence::Gone) => AttemptState::Interrupted,
            (None, Presence::Running | Presence::Unknown(_)) => AttemptState::Running,
        };
        let summarise = |receipt: ReceiptRecord| {
            let folder =
                self.home.seat_attempt(&Address::new(&attempt.rig, &receipt.seat), attempt.id);
            let ReceiptRecord { seat: logical_id, status, reason, token: resume_token, .. } =
                receipt;
            ReceiptSummary {
                logical_id,
                status,
                reason,
                resume_token,
                receipt_path: rig_receipt::receipt_path(&folder),
            }
        };
        Ok(AttemptSummary {
            nodes: self.store.receipts(attempt.id)?.into_iter().map(summarise).collect(),
            attempt_id: attempt.id,
            rig_name: attempt.rig,
            state,
            started_at: attempt.started_at,
            snapshot_id: attempt.snapshot,
            rig_result: attempt.result,
        })
    }

    /// The seat's receipt from one attempt, or else of its standing outcome.
    pub fn receipt(
        &self,
        seat: &SeatRecord,
        attempt: Option<AttemptId>,
    ) -> Result<ShownReceipt, Error> {
        let folder = self.receipt_folder(seat, attempt)?;
        let mut receipt = rig_receipt::read_receipt(&folder)?;
        let mut reconciliations = rig_receipt::read_reconciliations(&folder)?;
        // It may quote a value that became a secret only after it was written.
        let redactor = self.callers_redactor()?;
        receipt.redact(redactor);
        reconciliations.iter_mut().for_each(|later| later.redact(redactor));
        Ok(ShownReceipt { receipt, reconciliations })
    }

    /// The folder of the seat's receipt and packet from one attempt, or else of its standing outcome.
    pub fn receipt_folder(
        &self,
        seat: &SeatRecord,
        attempt: Option<AttemptId>,
    ) -> Result<PathBuf, Error> {
        let chosen = attempt.or(seat.settled.as_ref().map(|settled| settled.attempt));
        let folder = chosen
            .map(|attempt| self.home.seat_attempt(&seat.address, attempt))
            .filter(|folder| folder.exists());
        folder.ok_or_else(|| Error::NoReceipt { address: seat.address.clone(), attempt })
    }
}
