//! What about a seat is worth an alert. A topic that is not listed keeps the state that it had.

use rig_core::SeatFacts;
use rig_model::{FreshReason, SeatState, Standing, Status, TurnError};
use rig_seat::Ending;
use rig_store::EventKind;

use crate::alerts::{Concern, Trouble};

/// Of a seat that runs.
pub(super) fn of_work(seat: &SeatFacts) -> Vec<Concern<'static>> {
    // A dialog at launch is the seat's outcome, and is told as that.
    let Some(standing) = seat.record.standing_of_launch() else { return Vec::new() };
    let attach = format!("`rig attach {}`", seat.address());
    let input = (seat.status.state == SeatState::NeedsInput && !standing.is_dialog()).then(|| {
        Trouble::new(EventKind::SeatNeedsInput, format!("it needs an answer. Give it in {attach}."))
    });
    let turn = match seat.last_error() {
        Some(TurnError::LoginLost) => Some(Trouble::new(
            EventKind::SeatLoginLost,
            format!("its last turn failed for want of a login. Log in again in {attach}."),
        )),
        Some(TurnError::UsageLimit) => Some(Trouble::new(
            EventKind::SeatUsageLimit,
            format!("its last turn hit a usage limit. See it in {attach}."),
        )),
        Some(TurnError::Other) | None => None,
    };
    vec![Concern { topic: "input", trouble: input }, Concern { topic: "turn", trouble: turn }]
}

pub(super) fn of_outcome(seat: &SeatFacts) -> Option<Concern<'static>> {
    let settled = seat.record.settled.as_ref()?;
    let Standing { status, reason, detail, loss } = &settled.standing;
    let has_forgotten = reason.as_deref() == Some(FreshReason::Policy.as_str()) || loss.is_some();
    let trouble = (status.needs_a_person() || has_forgotten).then(|| {
        // Failing again in the same way is no news. Forgetting again is.
        let launch = settled.launch.as_ref().filter(|_| !status.needs_a_person());
        let state = [Some(status.as_str()), reason.as_deref(), launch.map(|it| it.as_str())];
        let (detail, address) = (detail.trim_end_matches('.'), seat.address());
        let detail =
            format!("its outcome is {status}: {detail}. See `rig receipt show {address}`.");
        Trouble {
            state: state.map(Option::unwrap_or_default).join(" "),
            reason: Some(status.to_string()),
            ..Trouble::new(EventKind::SeatNotResumed, detail)
        }
    });
    Some(Concern { topic: "outcome", trouble })
}

/// `None` for a launch that never came up, which is told as its outcome.
pub(super) fn of_crash(seat: &SeatFacts, ending: Option<&Ending>) -> Option<Concern<'static>> {
    seat.record.standing_of_launch().filter(|standing| standing.status != Status::Failed)?;
    let detail = match ending {
        Some(Ending::Exited(exit)) => format!("it {exit}."),
        _ if seat.status.pane_id.is_none() => "it lost its pane, or the tmux server.".to_owned(),
        _ => "its launcher was killed.".to_owned(),
    };
    let state = seat.record.launch.as_ref()?.id.to_string();
    let trouble = Trouble { state, ..Trouble::new(EventKind::SeatCrashed, detail) };
    Some(Concern { topic: "crash", trouble: Some(trouble) })
}
