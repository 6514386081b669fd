//! What stands in a seat's way, and the ways to bring it up: those whose plan would work.

use rig_api::{ChoiceReport, Choices, Intent, ListChoices, Monitor, SeatRef, TakeChoice, UpChoice};
use rig_model::{Address, Dialog, Env, Occupant, choose_occupant};

use super::orchestrator::{plan_attempt, run_attempt};
use super::request::{Target, UpRequest};
use crate::error::{Error, Result};
use crate::session::Session;

/// It changes nothing.
pub(crate) fn list_choices(session: &Session, request: ListChoices) -> Result<Choices, Error> {
    let seat = session.seat(&SeatRef::Exact(request.seat))?;
    let address = &seat.address;
    let plan_of = |way: &UpChoice| {
        let nodes = plan_attempt(session, &request_for(way, address, &session.env))?.nodes;
        let node = nodes.into_iter().find(|node| node.logical_id == address.seat);
        node.ok_or_else(|| Error::NoPane(address.clone()))
    };
    let plan = plan_of(&UpChoice::Plain)?;
    let reason = seat.standing_of_launch().and_then(|it| it.reason.as_deref());
    let ways = match plan.intent {
        Intent::Keep if reason == Some(Dialog::Trust.as_str()) => vec![UpChoice::Trust],
        Intent::Keep | Intent::Leave | Intent::Fail => Vec::new(),
        Intent::Fresh => vec![UpChoice::Plain],
        Intent::Resume => vec![UpChoice::Plain, UpChoice::Fresh],
        Intent::Ask => {
            let candidates = session.store.candidates(address)?;
            let resuming = match choose_occupant(seat.occupant.as_ref(), &candidates) {
                Occupant::Ambiguous(tokens) => tokens.into_iter().map(UpChoice::Resume).collect(),
                Occupant::Is(_) => vec![UpChoice::AcceptLoss(None)],
                Occupant::None => Vec::new(),
            };
            let mut ways = Vec::new();
            for way in resuming {
                if plan_of(&way)?.intent == Intent::Resume {
                    ways.push(way);
                }
            }
            ways.push(UpChoice::Fresh);
            ways
        }
    };
    Ok(Choices { plan, choices: ways })
}

pub(crate) fn take_choice(
    session: &Session,
    request: TakeChoice,
    monitor: Monitor<'_>,
) -> Result<ChoiceReport, Error> {
    let address = &request.seat;
    let report =
        run_attempt(session, &request_for(&request.choice, address, &session.env), monitor)?;
    let seat = report.nodes.into_iter().find(|node| node.logical_id == address.seat);
    Ok(ChoiceReport {
        seat: seat.ok_or_else(|| Error::NoPane(address.clone()))?,
        warnings: report.warnings,
    })
}

/// The attempt that takes this choice, and launches no other seat.
fn request_for(choice: &UpChoice, address: &Address, shell: &Env) -> UpRequest {
    let mut request = UpRequest::new(Target::Seat(address.clone()), Some(shell.clone()));
    request.only = Some(vec![address.seat.clone()]);
    let seat = address.seat.to_string();
    match choice {
        UpChoice::Plain => {}
        UpChoice::Resume(token) => request.resume.push((seat, token.clone())),
        UpChoice::AcceptLoss(token) => {
            request.resume.extend(token.clone().map(|token| (seat.clone(), token)));
            request.accept_loss.push(seat);
        }
        UpChoice::Fresh => request.fresh.push(seat),
        UpChoice::Trust => request.trust = true,
        UpChoice::Restart => request.restart.push(seat),
    }
    request
}
