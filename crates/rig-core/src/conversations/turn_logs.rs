//! Saves what dead launchers noted in their turn logs and never wrote to the database.

use std::time::Duration;

use rig_history::{Conversation, HistoryBaseline};
use rig_home::Lock;
use rig_model::RigName;
use rig_seat::UnsavedTurns;

use crate::error::{Error, Result};
use crate::session::Session;

/// Needs the rig's lock, and comes before anything that replaces or removes a seat's launch.
/// Returns whether there was anything.
pub(crate) fn save_turn_logs(session: &Session, rig: &RigName) -> Result<bool, Error> {
    let mut has_saved = false;
    for seat in session.store.seats(Some(rig))? {
        if let Some(unsaved) = UnsavedTurns::of(&session.home, &seat)? {
            has_saved |= unsaved.save(&session.home, &session.store, &seat.address)?;
        }
    }
    Ok(has_saved)
}

/// Before a seat takes over a conversation, which another rig's seat may have had last.
pub(crate) fn save_turn_logs_of_others(session: &Session, own: &RigName) -> Result<(), Error> {
    for rig in session.store.rigs()?.iter().filter(|rig| rig.name != *own) {
        // A command that holds the lock saves them itself.
        if let Some(_lock) = Lock::acquire(&session.home.rig_lock(&rig.name), Duration::ZERO)? {
            save_turn_logs(session, &rig.name)?;
        }
    }
    Ok(())
}

/// What the dead launchers of all rigs have left, for a command that may not put it on record.
pub(crate) fn turn_logs(session: &Session) -> Result<Vec<UnsavedTurns>, Error> {
    let mut logs = Vec::new();
    for seat in session.store.seats(None)? {
        logs.extend(UnsavedTurns::of(&session.home, &seat)?);
    }
    Ok(logs)
}

/// The conversation's record as it would be with these logs saved.
pub(crate) fn baseline_with(
    session: &Session,
    turn_logs: &[UnsavedTurns],
    conversation: &Conversation,
) -> Result<HistoryBaseline, Error> {
    let mut baseline = session.store.baseline(&conversation.token)?;
    turn_logs.iter().try_for_each(|log| log.apply(conversation, &mut baseline))?;
    Ok(baseline)
}
