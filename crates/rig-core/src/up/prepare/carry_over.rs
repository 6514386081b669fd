//! What the agent and the receipt have yet to be told, however many launches ago it happened.

use std::path::{Path, PathBuf};

use rig_history::HistoryCondition;
use rig_model::{ConversationId, Loss, RestorePolicy};
use rig_store::{LaunchNotes, PendingNote};

use super::briefing;
use super::prepared::Findings;
use crate::error::Result;
use crate::session::Session;
use crate::up::attempt::Attempt;
use crate::up::check::Checked;
use crate::up::plan::{SeatAttempt, Step};

/// The notes of this conversation's last launch, less the repairs and loss that a receipt reports.
pub(super) fn unreported_notes(
    session: &Session,
    seat: &SeatAttempt,
    token: &ConversationId,
) -> Result<Option<LaunchNotes>> {
    let Some(mut notes) = last_notes(session, seat, token)? else { return Ok(None) };
    if let Some(reported) = seat.last_outcome().filter(|it| Some(it.attempt) >= notes.attempt) {
        notes.repairs.clear();
        // An outcome carries the loss only where the seat came up.
        if !reported.summary.status.needs_a_person() {
            notes.accepted_loss = None;
        }
    }
    Ok(Some(notes))
}

/// The notes of the seat's last launch, if that was for this conversation.
fn last_notes(
    session: &Session,
    seat: &SeatAttempt,
    token: &ConversationId,
) -> Result<Option<LaunchNotes>> {
    let is_same = seat.last_launch().is_some_and(|it| it.purpose.token() == Some(token));
    Ok(if is_same { session.store.launch_notes(&seat.address)? } else { None })
}

/// The packet that a fresh conversation is pointed at: that of the last one that was used.
pub(super) fn handover(
    session: &Session,
    attempt: &Attempt<'_>,
    checked: &Checked,
) -> Result<Option<PathBuf>> {
    let Step::Fresh { replaces, .. } = checked.step() else { return Ok(None) };
    let (address, history) = (&checked.seat.address, checked.history.as_ref());
    if history.is_some_and(|it| it.report.condition == HistoryCondition::NeverUsed) {
        return Ok(session.store.launch_notes(address)?.and_then(|notes| notes.handover));
    }
    if replaces.is_none() {
        return Ok(None);
    }
    Ok(Some(rig_receipt::packet_path(&session.home.seat_attempt(address, attempt.id))))
}

/// The note that the agent is given, and for a resume the record that it is yet to be delivered.
pub(super) fn note_for_agent(
    session: &Session,
    Attempt { redactor, .. }: &Attempt<'_>,
    checked: &Checked,
    findings: &Findings,
    loss: Option<&Loss>,
    handover: Option<&Path>,
) -> Result<(Option<String>, Option<PendingNote>)> {
    let seat = &checked.seat;
    let (Step::Resume(token), Some(history)) = (checked.step(), &checked.history) else {
        let checkpoint = match (&checked.history, seat.spec.restore_policy) {
            (Some(history), RestorePolicy::CheckpointOnly) => &history.report.digest.latest[..],
            _ => &[],
        };
        let note = handover.map(|packet| briefing::fresh_note(packet, checkpoint, redactor));
        return Ok((note, None));
    };
    let prompts = history.record.as_ref().map_or(0, |record| record.totals.prompts);
    let mut changes = match last_notes(session, seat, token)?.and_then(|notes| notes.pending_note) {
        // With no prompt since the last restore, that restore's note has not been delivered.
        Some(earlier) if earlier.prompts == prompts => earlier.changes,
        _ => Vec::new(),
    };
    // A value may have become a secret since then.
    redactor.redact_each(&mut changes);
    let mut latest = briefing::changes(&findings.boundaries, &findings.in_flight);
    latest.extend(loss.map(|loss| format!("part of this conversation was lost ({loss})")));
    latest.retain(|change| !changes.contains(change));
    changes.extend(latest);
    Ok((briefing::resume_note(&changes), Some(PendingNote { changes, prompts })))
}
