//! Stops a live seat in order to launch it again. That is refused unless it would come back.

use rig_api::Intent;
use rig_model::Address;
use rig_seat::RunDir;

use super::plan::Planned;
use super::preview::first_blocked_seat;
use super::request::UpRequest;
use crate::error::{Error, Result};
use crate::liveness::Liveness;
use crate::session::Session;
use crate::stop::stop;

pub(super) fn ensure_restart_would_launch(
    session: &Session,
    request: &UpRequest,
    planned: &[Planned],
) -> Result<()> {
    let restarting: Vec<_> = planned
        .iter()
        .filter(|it| it.seat.choice.restart.is_some() && it.seat.seen.liveness() == Liveness::Alive)
        .map(|it| &it.seat.address)
        .collect();
    let Some(Address { rig, .. }) = restarting.first() else { return Ok(()) };
    let ids: Vec<_> = restarting.iter().map(|it| &it.seat).collect();
    let Some(blocked) = first_blocked_seat(session, request, &ids)? else { return Ok(()) };
    let id = blocked.logical_id;
    let address = Address::new(rig, &id);
    let way_on = match blocked.intent {
        Intent::Ask => format!(
            "To start it in a new conversation, run `rig up {rig} --restart {id} --fresh {id}`."
        ),
        _ => "Mend that, then run this command again.".to_owned(),
    };
    Err(Error::bad_choice(
        format!("{id} would not come back: {}", blocked.detail),
        format!(
            "It was left running. {way_on} To stop it all the same, run `rig down --seat {address}`."
        ),
    ))
}

/// Also finishes a stop that a killed command began. Returns whether any seat was stopped.
pub(super) fn stop_for_restart(session: &Session, planned: &[Planned]) -> Result<bool> {
    let restarting = planned.iter().map(|it| &it.seat).filter(|seat| {
        seat.seen.liveness() == Liveness::Alive
            && (seat.choice.restart.is_some()
                || RunDir::of(&session.home, &seat.address).is_stopping())
    });
    let seats: Vec<_> =
        restarting.filter_map(|seat| Some((seat.record.as_ref()?, &seat.seen))).collect();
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
