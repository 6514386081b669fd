//! A seat that manages seats stops, launches and removes the others of its rig.

use rig_api::{
    DownReport, Monitor, RemoveReport, SeatChoices, SeatDown, SeatRemove, SeatUp, UpReport,
};
use rig_model::Address;

use crate::access::managed_seat;
use crate::down::remove::remove_seat;
use crate::down::{StopScope, stop_rig};
use crate::error::{Error, Result};
use crate::session::Session;
use crate::up::{UpRequest, run_attempt};

pub(crate) fn seat_up(
    session: &Session,
    request: SeatUp,
    monitor: Monitor<'_>,
) -> Result<UpReport, Error> {
    let address = managed_seat(session, "seat_up", &request.seat)?;
    let seat_if =
        |is_chosen: bool| if is_chosen { vec![address.seat.to_string()] } else { Vec::new() };
    let up = UpRequest {
        restart: seat_if(request.restart),
        choices: SeatChoices { fresh: seat_if(request.fresh), ..SeatChoices::default() },
        timeout: request.timeout,
        ..UpRequest::for_seat(&address, None)
    };
    run_attempt(session, &up, monitor)
}

pub(crate) fn seat_down(session: &Session, request: SeatDown) -> Result<DownReport, Error> {
    let Address { rig, seat } = managed_seat(session, "seat_down", &request.seat)?;
    stop_rig(session, &rig, &StopScope::Seats(vec![seat]), request.wait)
}

pub(crate) fn seat_remove(session: &Session, request: SeatRemove) -> Result<RemoveReport, Error> {
    remove_seat(session, &managed_seat(session, "seat_remove", &request.seat)?)
}
