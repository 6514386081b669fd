//! Checks a seat again after a person has acted. It presses no key and starts nothing.

use std::time::{Duration, Instant};

use jiff::Timestamp;
use rig_api::{Reconcile, ReconcileReport};
use rig_history::HistoryCondition;
use rig_host::process::Table;
use rig_model::{Address, Check, Checks, Loss, Outcome, Status};
use rig_probe::{LiveCheck, ProbeResult, ProbeTarget, probe_agent, probe_terminal};
use rig_receipt::Reconciliation;
use rig_seat::RunDir;
use rig_store::{EventKind, LaunchRecord, NewEvent, Purpose, SeatRecord, Settled};

use crate::environment::redactor_or_shapes_only;
use crate::error::{Error, Result};
use crate::liveness::{Life, survey_one};
use crate::queue::restores::announce_outcome;
use crate::runtimes::agent_of;
use crate::session::Session;
use crate::up::conclude::fresh_detail;
use crate::up::examine::loss_of;
use crate::up::recheck::was_withdrawn;

/// A runtime whose dialog has just been answered needs a moment to come up.
pub(crate) const RECONCILE_PATIENCE: Duration = Duration::from_secs(10);
const POLL: Duration = Duration::from_millis(100);

pub(crate) fn reconcile(
    session: &Session,
    address: &Address,
    patience: Duration,
) -> Result<ReconcileReport, Error> {
    let _lock = session.lock(&address.rig)?;
    let seat = session.existing_seat(address)?;
    let settled = seat.settled.clone().ok_or_else(|| Error::NoAttempt(address.clone()))?;
    let status = settled.standing.status;
    if !matches!(status, Status::Failed | Status::AttentionRequired) {
        return Err(Error::NotUpgradable { address: address.clone(), status });
    }
    let reading = read_until_settled(session, &seat, patience)?;
    let (history, loss) = check_history_again(session, &seat)?;
    let checks = reading.checks(history);
    let launch = seat.launch.as_ref().filter(|_| obstacle(&reading).is_none());
    let upgraded = launch.and_then(|launch| upgrade(launch, loss, checks.clone()));

    let report = match &upgraded {
        Some(outcome) => {
            let rig_model::OutcomeSummary { status, reason, loss, .. } = outcome.summary().clone();
            ReconcileReport {
                rig_name: address.rig.clone(),
                logical_id: address.seat.clone(),
                upgraded: true,
                status,
                reason,
                checks,
                loss,
            }
        }
        None => {
            let reason = Some(obstacle(&reading).unwrap_or("history_unverified").to_owned());
            ReconcileReport {
                rig_name: address.rig.clone(),
                logical_id: address.seat.clone(),
                upgraded: false,
                status,
                reason,
                checks,
                loss: None,
            }
        }
    };
    let ReconcileReport { upgraded: is_upgraded, status, reason, checks, loss, .. } =
        report.clone();
    let entry = Reconciliation {
        at: Timestamp::now(),
        upgraded: is_upgraded,
        status,
        reason,
        checks,
        loss,
    };
    rig_receipt::sweep(&session.home.attempt(&address.rig, settled.attempt))?;
    rig_receipt::append_reconciliation(
        &session.home.seat_attempt(address, settled.attempt),
        &entry,
        &redactor_or_shapes_only(session, Some(&address.rig)),
    )?;
    rig_home::crash_point("reconcile.appended");
    if let Some((outcome, launch)) = upgraded.zip(launch) {
        let (standing, token) =
            (outcome.summary().clone(), reading.token.or(settled.token.clone()));
        let settled = Settled { launch: Some(launch.id.clone()), standing, token, ..settled };
        session.store.transaction(|| {
            session.store.set_settled(address, &settled, outcome.checks())?;
            announce_outcome(session, address, &settled.standing)?;
            let (word, detail) = (Some(status.as_str()), &settled.standing.detail);
            Ok::<_, Error>(session.store.journal(NewEvent::of_seat(
                EventKind::SeatReconciled,
                address,
                word,
                detail,
            ))?)
        })?;
        RunDir::of(&session.home, address).nudge();
    }
    Ok(report)
}

/// Whether checks 2 to 5 hold at this moment. It records nothing.
pub(crate) fn looks_reconcilable(session: &Session, seat: &SeatRecord) -> Result<bool, Error> {
    Ok(obstacle(&read_until_settled(session, seat, Duration::ZERO)?).is_none())
}

fn read_until_settled(
    session: &Session,
    seat: &SeatRecord,
    patience: Duration,
) -> Result<ProbeResult, Error> {
    let (asked, run_dir) = (Instant::now(), RunDir::of(&session.home, &seat.address));
    loop {
        let seen = survey_one(session, seat)?;
        let live = seat
            .launch
            .as_ref()
            .zip(seen.status.as_ref())
            .filter(|(launch, status)| launch.id == status.launch);
        let target = live.zip(seen.live_pane()).and_then(|((launch, status), pane)| {
            ProbeTarget::new(launch, status, &run_dir, pane.into())
        });
        let (Some(target), Life::Alive) = (target, seen.life()) else {
            return Ok(ProbeResult::pane_only(Check::failed("the seat has no live pane")));
        };
        if live.and_then(|(launch, _)| agent_of(&launch.runtime)).is_none() {
            if live.is_some_and(|(launch, _)| launch.is_shell) {
                let process =
                    Check::failed("the pane holds a repair shell, and not the seat's command");
                return Ok(ProbeResult {
                    process,
                    ..ProbeResult::pane_only(Check::passed("its pane is alive"))
                });
            }
            let unreadable =
                |error: std::io::Error| ProbeResult::pane_only(Check::unknown(error.to_string()));
            return Ok(
                Table::scan().map_or_else(unreadable, |table| probe_terminal(&table, &target))
            );
        }
        let reading = probe_agent(&session.tmux, &target);
        // Waiting cannot help a bare shell, or a runtime that has shown another conversation.
        let is_hopeless = !reading.process.is_passed()
            || (reading.token.is_some() && !reading.identity.is_passed());
        let allowed =
            if is_hopeless || reading.dialog.is_some() { patience / 10 } else { patience };
        if obstacle(&reading).is_none() || asked.elapsed() >= allowed {
            return Ok(reading);
        }
        std::thread::sleep(POLL);
    }
}

fn check_history_again(
    session: &Session,
    seat: &SeatRecord,
) -> Result<(Check, Option<Loss>), Error> {
    let Some(LaunchRecord {
        purpose: Purpose::Resume { token }, place: Some(place), runtime, ..
    }) = &seat.launch
    else {
        return Ok((Check::not_applicable("no conversation is resumed"), None));
    };
    let Some(agent) = agent_of(runtime) else {
        return Ok((Check::unknown("its runtime is not known"), None));
    };
    let finding = rig_seat::conversation(&session.home, agent, token, &place.config_dir)
        .check(&session.store.baseline(token)?)?;
    let notes = session.store.launch_notes(&seat.address)?;
    if let Some(notes) = notes.as_ref().filter(|notes| was_withdrawn(notes))
        && finding.check.is_passed()
    {
        return Ok((notes.history.clone(), None));
    }
    let blank = || Loss {
        surviving_messages: 0,
        recorded_messages: None,
        detail: "the conversation holds no prompt".to_owned(),
    };
    // Loss that was accepted at the launch has joined the baseline, and is still loss.
    let accepted = notes.and_then(|notes| notes.accepted_loss);
    let loss = loss_of(&finding)
        .cloned()
        .or(accepted)
        .or_else(|| matches!(finding.condition, HistoryCondition::NeverUsed).then(blank));
    Ok((finding.check, loss))
}

/// The first thing that stands in the way, in OpenRig's words.
fn obstacle(reading: &ProbeResult) -> Option<&'static str> {
    let is_terminal = reading.identity.result == rig_model::CheckResult::NotApplicable;
    match reading.first_unpassed()? {
        LiveCheck::Pane => Some("tmux_session_missing"),
        LiveCheck::Process => Some("fg_process_not_runtime"),
        LiveCheck::Identity if reading.dialog.is_none() || reading.token.is_some() => {
            Some("resume_token_not_used")
        }
        _ if is_terminal => None,
        _ => Some("pane_not_usable"),
    }
}

fn upgrade(launch: &LaunchRecord, loss: Option<Loss>, checks: Checks) -> Option<Outcome> {
    match (&launch.purpose, loss) {
        (Purpose::Fresh { because, .. }, _) => {
            Some(Outcome::fresh(*because, fresh_detail(*because), checks))
        }
        (Purpose::Resume { .. }, None) => {
            Outcome::operator_recovered("a person acted, and all five checks hold", None, checks)
        }
        (Purpose::Resume { .. }, Some(loss)) => {
            Outcome::operator_recovered(format!("a person acted; {loss}"), Some(loss), checks)
        }
    }
}

pub(crate) fn reconcile_on_request(
    session: &Session,
    request: Reconcile,
) -> Result<ReconcileReport, Error> {
    reconcile(session, &session.seat(&request.seat)?.address, RECONCILE_PATIENCE)
}
