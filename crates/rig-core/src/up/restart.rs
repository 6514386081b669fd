//! Stopping a live seat in order to launch it again, which is refused unless it would come back.

use rig_api::{Intent, PlannedSeat};
use rig_model::SeatId;
use rig_seat::RunDir;

use super::case::Case;
use super::orchestrator::plan_attempt;
use super::request::UpRequest;
use crate::error::{Error, Result};
use crate::liveness::Life;
use crate::session::Session;
use crate::stop::stop;

/// The plan for the first of `seats` that would not be launched.
pub(super) fn hindrance(
    session: &Session,
    request: &UpRequest,
    seats: &[&SeatId],
) -> Result<Option<PlannedSeat>, Error> {
    let launches = |node: &PlannedSeat| matches!(node.intent, Intent::Fresh | Intent::Resume);
    Ok(plan_attempt(session, request)?
        .nodes
        .into_iter()
        .find(|node| seats.contains(&&node.logical_id) && !launches(node)))
}

/// A running seat is not stopped for a restart that would launch nothing.
pub(super) fn refuse_vain_restart(
    session: &Session,
    request: &UpRequest,
    cases: &[Case],
) -> Result<(), Error> {
    let running =
        cases.iter().filter(|case| case.choice.restart && case.seen.life() == Life::Alive);
    let seats: Vec<_> = running.map(|case| &case.address.seat).collect();
    let hindrance = if seats.is_empty() { None } else { hindrance(session, request, &seats)? };
    hindrance.map_or(Ok(()), |node| {
        Err(Error::bad_choice(
            format!("{} would not come back: {}", node.logical_id, node.detail),
            format!(
                "It was left running. To stop it all the same, run `rig down --seat {}`.",
                node.logical_id
            ),
        ))
    })
}

/// Also sees through a stop that a killed command began. Returns whether any seat was stopped.
pub(super) fn stop_for_restart(session: &Session, cases: &[Case]) -> Result<bool, Error> {
    let restarting = cases.iter().filter(|case| {
        case.seen.life() == Life::Alive
            && (case.choice.restart || RunDir::of(&session.home, &case.address).is_stopping())
    });
    let seats: Vec<_> =
        restarting.filter_map(|case| Some((case.record.as_ref()?, &case.seen))).collect();
    if seats.is_empty() {
        return Ok(false);
    }
    if let Some((own, _)) = seats.iter().find(|(_, seen)| seen.runs_this_command()) {
        let problem =
            format!("{} cannot restart itself: this command would end with it", own.address);
        return Err(Error::bad_choice(problem, "Run the command from another terminal."));
    }
    stop(session, &seats)?;
    Ok(true)
}
