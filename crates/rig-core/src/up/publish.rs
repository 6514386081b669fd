//! Ends an attempt: its receipts and packets go to disk first, and then its outcomes on record.

use rig_api::UpReport;
use rig_home::crash_point;
use rig_host::process::presence;
use rig_model::{AttemptId, Checks, Outcome, OutcomeSummary, Presence, RigName, RigResult, Status};
use rig_seat::RunDir;
use rig_store::{EventKind, NewEvent, Purpose, ReceiptRecord, SeatRecord, Settled};

use super::attempt::Attempt;
use super::case::Case;
use super::papers::{complete_boundaries, papers};
use super::plan::Step;
use super::report::{node, warnings};
use crate::error::{Error, Result};
use crate::liveness::Life;
use crate::queue::restores::{announce_outcome, open_work};
use crate::retention::apply_retention;
use crate::session::Session;
use crate::status::standing_result;

pub(super) fn publish(
    session: &Session,
    attempt: &Attempt<'_>,
    mut cases: Vec<Case>,
) -> Result<UpReport, Error> {
    let rig = &attempt.goal.team.name;
    let mut concluded = Vec::new();
    for mut case in cases.drain(..) {
        let mut outcome = case.outcome.take().unwrap_or_else(|| {
            Outcome::unverified("it was not examined", case.unlaunched_checks())
        });
        outcome.add_detail(&case.repairs_in_words());
        complete_boundaries(&mut case, &outcome);
        concluded.push((case, outcome));
    }
    let mut papers: Vec<_> =
        concluded.iter().map(|(case, outcome)| papers(session, attempt, case, outcome)).collect();
    let mut open_work = open_work(session, rig)?;
    for (_, receipt, packet) in &mut papers {
        packet.summary.durable_pointers.queue_pointers =
            open_work.remove(&receipt.logical_id).unwrap_or_default();
    }
    let digests = rig_receipt::publish(&papers, &attempt.redactor)?;
    crash_point("up.published");

    let mut nodes = Vec::new();
    let rig_result = session.store.transaction(|| {
        let mut receipts = Vec::new();
        for ((case, outcome), digest) in concluded.iter().zip(digests) {
            let standing = outcome.summary().clone();
            record_outcome(session, attempt.id, case, &standing, outcome.checks())?;
            let (seat, token) = (case.address.seat.clone(), case.token().cloned());
            receipts.push(ReceiptRecord {
                seat,
                status: standing.status,
                reason: standing.reason.clone(),
                token,
                digest,
            });
            nodes.push(node(session, case, attempt.id, standing));
        }
        let result = result_of(session, rig, &concluded)?;
        session.store.finish_attempt(attempt.id, result, &receipts)?;
        let detail = format!("attempt {}", attempt.id);
        session.store.journal(NewEvent::of_rig(
            EventKind::AttemptFinished,
            rig,
            result.map(RigResult::as_str),
            &detail,
        ))?;
        Ok::<_, Error>(result)
    })?;
    crash_point("up.finished");

    let cases: Vec<_> = concluded.into_iter().map(|(case, _)| case).collect();
    cases
        .iter()
        .filter(|case| case.launch.is_some() && case.is_agent())
        .for_each(|case| RunDir::of(&session.home, &case.address).nudge());
    let mut warnings = warnings(session, attempt.goal, &cases)?;
    warnings.extend(apply_retention(session, rig));
    Ok(UpReport {
        rig_name: rig.clone(),
        attempt_id: Some(attempt.id),
        snapshot_id: attempt.snapshot,
        rig_result,
        warnings,
        nodes,
    })
}

/// Seats that this attempt left out count by their standing outcomes.
fn result_of(
    session: &Session,
    rig: &RigName,
    concluded: &[(Case, Outcome)],
) -> Result<Option<RigResult>, Error> {
    let mut seats = session.store.seats(Some(rig))?;
    for (case, outcome) in concluded.iter().filter(|(case, _)| is_out_of_sight(case)) {
        let seat = seats.iter_mut().find(|seat| seat.address == case.address);
        seat.and_then(|seat| seat.settled.as_mut())
            .into_iter()
            .for_each(|it| it.standing = outcome.summary().clone());
    }
    Ok(result_now(session, &seats))
}

/// The rig's result by its seats' outcomes, which is never whole beside a seat that is down.
pub(super) fn result_now(session: &Session, seats: &[SeatRecord]) -> Option<RigResult> {
    let is_down = |seat: &SeatRecord| {
        let status = RunDir::of(&session.home, &seat.address).status();
        !seat.is_dropped
            && !seat.is_parked
            && (seat.settled.is_none()
                || status.is_some_and(|it| {
                    it.ending.is_some() || presence(&it.launcher) == Presence::Gone
                }))
    };
    match standing_result(seats.iter()) {
        Some(RigResult::FullyRestored) if seats.iter().any(is_down) => {
            Some(RigResult::PartiallyRestored)
        }
        result => result,
    }
}

fn record_outcome(
    session: &Session,
    attempt: AttemptId,
    case: &Case,
    standing: &OutcomeSummary,
    checks: &Checks,
) -> Result<(), Error> {
    let Case { address, is_first_launch, .. } = case;
    if is_out_of_sight(case) {
        return Ok(());
    }
    let kept = || {
        case.record.as_ref()?.settled.as_ref().filter(|_| case.step == Step::Keep)?.launch.clone()
    };
    let launch = case.launch.as_ref().map(|(launch, _)| launch.id.clone()).or_else(kept);
    let (token, is_first_launch) = (case.token().cloned(), *is_first_launch);
    let settled = Settled { attempt, launch, standing: standing.clone(), token, is_first_launch };
    session.store.set_settled(address, &settled, checks)?;

    // The launcher does this too, but the token must be on disk before it is reported.
    if let (Status::Fresh, Some((launch, _)), Some(token)) =
        (standing.status, &case.launch, &settled.token)
        && let (Purpose::Fresh { .. }, Some(place)) = (&launch.purpose, &launch.place)
        && RunDir::of(&session.home, address)
            .status()
            .is_none_or(|it| it.token.is_none_or(|shown| shown == *token))
    {
        session.store.add_conversation(address, token, &launch.runtime, place)?;
        session.store.set_occupant(address, token)?;
    }
    if case.step != Step::Keep {
        announce_outcome(session, address, standing)?;
        session.store.journal(NewEvent::of_seat(
            EventKind::SeatSettled,
            address,
            Some(standing.status.as_str()),
            &standing.detail,
        ))?;
    }
    Ok(())
}

/// Whether the seat may be running with an outcome that a failed look must not overwrite.
fn is_out_of_sight(case: &Case) -> bool {
    matches!(case.seen.life(), Life::Unknown(_))
}
