//! What the model and the receipt have yet to be told, however many launches ago it happened.

use std::path::{Path, PathBuf};

use rig_history::HistoryCondition;
use rig_model::{ConversationId, Loss, Redactor, RestorePolicy};
use rig_store::{LaunchNotes, Unheard};

use super::attempt::Attempt;
use super::briefing;
use super::case::Case;
use super::plan::Step;
use crate::error::{Error, Result};
use crate::session::Session;

/// The last launch's repairs and loss in the same conversation, as far as no receipt tells of them.
pub(super) fn untold(session: &Session, case: &Case) -> Result<Option<LaunchNotes>, Error> {
    let (Step::Resume(token), Some(record)) = (&case.step, &case.record) else {
        return Ok(None);
    };
    let Some(mut notes) = last_notes(session, case, token)? else { return Ok(None) };
    if let Some(told) = record.settled.as_ref().filter(|it| Some(it.attempt) >= notes.attempt) {
        notes.repairs.clear();
        // An outcome carries the loss only where the seat came up.
        notes.accepted_loss.take_if(|_| !told.standing.status.needs_a_person());
    }
    Ok(Some(notes))
}

/// The notes of the seat's last launch, if that was for this conversation.
fn last_notes(
    session: &Session,
    case: &Case,
    token: &ConversationId,
) -> Result<Option<LaunchNotes>, Error> {
    let launch = case.record.as_ref().and_then(|record| record.launch.as_ref());
    let is_same = launch.is_some_and(|it| it.purpose.token() == Some(token));
    Ok(if is_same { session.store.launch_notes(&case.address)? } else { None })
}

/// The packet of the conversation that a fresh one stands in for, past any that were never used.
pub(super) fn handover(
    session: &Session,
    attempt: &Attempt<'_>,
    case: &Case,
) -> Result<Option<PathBuf>, Error> {
    let Step::Fresh { replaces, .. } = &case.step else { return Ok(None) };
    if case.history.as_ref().is_some_and(|it| it.finding.condition == HistoryCondition::NeverUsed) {
        return Ok(session.store.launch_notes(&case.address)?.and_then(|notes| notes.handover));
    }
    let folder = session.home.seat_attempt(&case.address, attempt.id);
    Ok(replaces.as_ref().map(|_| rig_receipt::packet_path(&folder)))
}

/// What the model is to be told, and the news in that.
pub(super) fn note(
    session: &Session,
    case: &Case,
    loss: Option<&Loss>,
    handover: Option<&Path>,
    redactor: &Redactor,
) -> Result<(Option<String>, Option<Unheard>), Error> {
    let history = case.history.as_ref();
    match (&case.step, history) {
        (Step::Resume(token), Some(history)) => {
            let prompts = history.record.as_ref().map_or(0, |record| record.tally.prompts);
            // With no prompt since the last restore, the model has yet to hear that restore's news.
            let earlier = last_notes(session, case, token)?.and_then(|notes| notes.unheard);
            let mut news =
                earlier.filter(|it| it.prompts == prompts).map_or_else(Vec::new, |it| it.news);
            // A value may have become a secret since then.
            redactor.redact_each(&mut news);
            let lost = loss.map(|loss| format!("part of this conversation was lost ({loss})"));
            let latest = briefing::news(&case.findings.boundaries, &case.findings.in_flight)
                .into_iter()
                .chain(lost);
            news.extend(latest.filter(|item| !news.contains(item)).collect::<Vec<_>>());
            Ok((briefing::resume_note(&news), Some(Unheard { news, prompts })))
        }
        _ => {
            let primed =
                history.filter(|_| case.seat.restore_policy == RestorePolicy::CheckpointOnly);
            let checkpoint = primed.map_or(&[][..], |history| &history.finding.digest.latest);
            Ok((handover.map(|packet| briefing::fresh_note(packet, checkpoint, redactor)), None))
        }
    }
}
