//! What `up` tells its caller.

use rig_api::{SeatReport, UpReport};
use rig_model::{AttemptId, OutcomeSummary};
use rig_receipt::Action;
use rig_store::Definition;

use super::briefing;
use super::case::Case;
use super::plan::Step;
use super::publish::result_now;
use super::remedies::remedies;
use super::target::Goal;
use crate::error::{Error, Result};
use crate::session::Session;

pub(super) fn repeat_last_result(
    session: &Session,
    goal: &Goal,
    cases: &[Case],
) -> Result<UpReport, Error> {
    let rig = &goal.team.name;
    let last = session.store.attempts(rig, 1)?.pop();
    let node = |case: &Case| {
        let settled = case.record.as_ref()?.settled.clone()?;
        Some(SeatReport {
            action: Action::Kept,
            ..node(session, case, settled.attempt, settled.standing)
        })
    };
    Ok(UpReport {
        rig_name: rig.clone(),
        attempt_id: last.as_ref().map(|attempt| attempt.id),
        snapshot_id: last.and_then(|attempt| attempt.snapshot),
        rig_result: result_now(session, &session.store.seats(Some(rig))?),
        warnings: warnings(session, goal, cases)?,
        nodes: cases.iter().filter_map(node).collect(),
    })
}

pub(super) fn node(
    session: &Session,
    case: &Case,
    attempt: AttemptId,
    standing: OutcomeSummary,
) -> SeatReport {
    let folder = session.home.seat_attempt(&case.address, attempt);
    let of_surroundings: Vec<_> = case
        .findings
        .boundaries
        .iter()
        .filter(|it| it.owner != rig_model::Owner::Conversation)
        .cloned()
        .collect();
    let occupant = case.record.as_ref().and_then(|record| record.occupant.as_ref());
    let detail = match (&case.step, case.token(), occupant) {
        (Step::Keep, Some(then), Some(now)) if then != now => {
            format!("{}; it has since moved to conversation {now}", standing.detail)
        }
        _ => standing.detail.clone(),
    };
    SeatReport {
        logical_id: case.address.seat.clone(),
        runtime: case.seat.runtime.clone(),
        choices: remedies(case, &standing),
        status: standing.status,
        reason: standing.reason,
        detail,
        action: case.findings.action,
        resume_token: case.token().cloned(),
        receipt_path: rig_receipt::receipt_path(&folder),
        packet_path: rig_receipt::packet_path(&folder),
        changes: if case.is_agent() {
            briefing::news(&of_surroundings, &case.findings.in_flight)
        } else {
            Vec::new()
        },
    }
}

pub(super) fn warnings(
    session: &Session,
    goal: &Goal,
    cases: &[Case],
) -> Result<Vec<String>, Error> {
    let rig = &goal.team.name;
    let mut warnings = goal.warnings.clone();
    for case in cases {
        let seat = &case.address.seat;
        warnings.extend(case.findings.warnings.iter().map(|warning| format!("{seat}: {warning}")));
        let launch = case.record.as_ref().and_then(|record| record.launch.as_ref());
        let has_no_runtime = case.seen.status.as_ref().is_some_and(|it| it.runtime.is_none());
        match launch.filter(|_| case.step == Step::Keep) {
            Some(launch) if launch.is_shell && (launch.place.is_none() || has_no_runtime) => {
                warnings.push(format!("{seat}: a shell is open in its pane; exit that, or run `rig up {rig} --restart {seat}`"));
            }
            Some(launch) if launch.definition != Definition::of(&case.seat) => {
                warnings.push(format!("{seat}: its spec has changed, and it runs as it was; `rig up {rig} --restart {seat}` applies that"));
            }
            _ => {}
        }
    }
    let dropped = session
        .store
        .seats(Some(rig))?
        .into_iter()
        .filter(|it| !goal.team.seats.iter().any(|seat| seat.id == it.address.seat));
    warnings.extend(dropped.map(|it| {
        format!(
            "{}: it is no longer in the spec, and stays until `rig remove {}`",
            it.address.seat, it.address
        )
    }));
    Ok(warnings)
}
