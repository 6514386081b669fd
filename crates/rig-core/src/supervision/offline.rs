//! Seats that cannot start without a network. The daemon tries them for as long as that lasts, and
//! its tries must not push the receipts and snapshots that matter out of their bounds.

use std::collections::BTreeSet;
use std::time::Duration;

use rig_home::Lock;
use rig_model::{AttemptId, FailureReason, OutcomeKind, OutcomeReason, Redactor, RigName};
use rig_runtime::agent_of;
use rig_store::SeatRecord;

use crate::error::Result;
use crate::liveness::pane;
use crate::session::Session;

const OFFLINE: OutcomeReason = OutcomeReason::Failure(FailureReason::Offline);

pub(super) fn ended_offline(session: &Session, seat: &SeatRecord) -> bool {
    let Some(outcome) = seat.outcome_of_launch() else { return false };
    if outcome.status != OutcomeKind::AttentionRequired {
        return outcome.reason == Some(OFFLINE);
    }
    // Where packets are dropped, a runtime may wait for longer than its attempt did.
    let says_so = || {
        let screen = session.tmux.capture(&pane(session, seat).ok()?, usize::MAX).ok()?;
        let screen = screen.redacted(&Redactor::default());
        Some(agent_of(&seat.runtime)?.about().ended_offline(&screen))
    };
    says_so() == Some(true)
}

/// The attempts that hold an outcome of `offline`, except those that brought up or repaired a seat.
pub(super) fn plain_tries(session: &Session, rig: &RigName) -> Result<Vec<AttemptId>> {
    let (mut tries, mut eventful) = (BTreeSet::new(), BTreeSet::new());
    for seat in session.store.seats(Some(rig))? {
        let offline = seat.outcome.filter(|it| it.summary.reason == Some(OFFLINE));
        if let Some(notes) = session.store.launch_notes(&seat.address)?
            && (offline.is_none() || !notes.repairs.is_empty())
        {
            eventful.extend(notes.attempt);
        }
        tries.extend(offline.map(|it| it.attempt));
    }
    Ok(tries.difference(&eventful).copied().collect())
}

/// Removes those of `tries` that say only what the try before and the try after say. So the first
/// and the last of a run are kept.
pub(super) fn drop_repeats(session: &Session, rig: &RigName, tries: &[AttemptId]) -> Result<()> {
    // If a person's command has the rig by now, these are left to retention.
    let Some(_lock) = Lock::acquire(&session.home.rig_lock(rig), Duration::ZERO)? else {
        return Ok(());
    };
    for &attempt in tries {
        // Rows first: a receipt on record without its files would read as tampered with.
        if session.store.delete_repeated_attempt(rig, attempt)? {
            rig_home::remove(&session.home.attempt(rig, attempt))?;
        }
    }
    Ok(())
}
