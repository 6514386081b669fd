//! Gives `--trust` to the seats that already wait at the question. A runtime that takes consent as
//! a flag has to be launched again for that.

use rig_model::{Dialog, OutcomeReason};
use rig_runtime::{Input, agent_of};
use rig_store::{LaunchPurpose, SeatRecord};

use super::goal::Goal;
use super::request::UpRequest;
use crate::error::Result;
use crate::liveness::pane;
use crate::session::Session;

/// `request`, with a restart of each such seat that repeats what its launch was to do.
pub(super) fn with_restarts_for_trust(
    session: &Session,
    goal: &Goal,
    request: &UpRequest,
) -> Result<UpRequest> {
    let mut request = request.clone();
    if !request.trust {
        return Ok(request);
    }
    let chosen = &request.choices;
    let may_be_told_to_resume =
        !(chosen.resume.is_empty() && chosen.accept_loss.is_empty() && chosen.as_is.is_empty());
    for seat in session.store.seats(Some(&goal.team.name))? {
        let id = &seat.address.seat;
        if !goal.team.seats.iter().any(|it| it.id == *id) || !needs_the_flag(session, &seat) {
            continue;
        }
        request.restart.push(id.to_string());
        request.only.iter_mut().for_each(|only| only.push(id.clone()));
        let was_to_replace = seat.launch.as_ref().is_some_and(|launch| {
            matches!(launch.purpose, LaunchPurpose::Fresh { .. }) && launch.replaces.is_some()
        });
        if was_to_replace && !may_be_told_to_resume {
            request.choices.fresh.push(id.to_string());
        }
    }
    Ok(request)
}

/// Goes by the screen as it is now: a person may have answered since, and be at work in the seat.
fn needs_the_flag(session: &Session, seat: &SeatRecord) -> bool {
    let asks_now = || {
        let agent = agent_of(&seat.launch.as_ref()?.runtime)?;
        let screen = session.tmux.screen(&pane(session, seat).ok()?).ok()?;
        let asks = agent.read_screen(&screen) == Input::Dialog(Dialog::Trust);
        Some(asks && agent.trust_keys(&screen).is_none())
    };
    let reason = seat.outcome_of_launch().and_then(|outcome| outcome.reason.as_ref());
    reason == Some(&OutcomeReason::Dialog(Dialog::Trust)) && asks_now() == Some(true)
}
