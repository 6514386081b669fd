//! Runs the five checks on a seat as it is now. Records nothing.

use std::time::{Duration, Instant};

use rig_history::HistoryCondition;
use rig_host::process::ProcessTable;
use rig_model::{Check, Loss};
use rig_probe::{ProbeResult, ProbeTarget, probe_agent, probe_terminal};
use rig_runtime::agent_of;
use rig_seat::RunDir;
use rig_store::{LaunchKind, LaunchPurpose, LaunchRecord, SeatRecord};

use super::failed_check::failed_live_check;
use crate::error::Result;
use crate::liveness::{Liveness, look_up_one_settled};
use crate::session::Session;
use crate::up::loss_of;

const POLL: Duration = Duration::from_millis(100);

/// Whether checks 2 to 5 hold at this moment.
pub(crate) fn looks_reconcilable(session: &Session, seat: &SeatRecord) -> Result<bool> {
    Ok(failed_live_check(&probe_until_settled(session, seat, Duration::ZERO)?).is_none())
}

/// Checks 2 to 5, once they hold or `timeout` has passed.
pub(super) fn probe_until_settled(
    session: &Session,
    seat: &SeatRecord,
    timeout: Duration,
) -> Result<ProbeResult> {
    let (began, run_dir) = (Instant::now(), RunDir::of(&session.home, &seat.address));
    loop {
        let seen = look_up_one_settled(session, seat)?;
        let target = match (&seat.launch, &seen.status, seen.live_pane()) {
            (Some(launch), Some(status), Some(pane))
                if launch.id == status.launch && seen.liveness() == Liveness::Alive =>
            {
                ProbeTarget::new(launch, status, &run_dir, pane.into())
            }
            _ => None,
        };
        let (Some(target), Some(launch)) = (target, &seat.launch) else {
            return Ok(ProbeResult::pane_only(Check::failed("the seat has no live pane")));
        };
        if agent_of(&launch.runtime).is_none() {
            return Ok(probe_terminal_seat(launch.kind, &target));
        }
        let probe = probe_agent(&session.tmux, &target);
        // Waiting cannot help a bare shell, or a runtime that has shown another conversation.
        let is_hopeless =
            !probe.process.is_passed() || (probe.token.is_some() && !probe.identity.is_passed());
        let allowed = if is_hopeless || probe.dialog.is_some() { timeout / 10 } else { timeout };
        if failed_live_check(&probe).is_none() || began.elapsed() >= allowed {
            return Ok(probe);
        }
        std::thread::sleep(POLL);
    }
}

fn probe_terminal_seat(kind: LaunchKind, target: &ProbeTarget<'_>) -> ProbeResult {
    match kind {
        LaunchKind::RepairShell => ProbeResult {
            process: Check::failed("the pane holds a repair shell, and not the seat's command"),
            ..ProbeResult::pane_only(Check::passed("its pane is alive"))
        },
        LaunchKind::Seat => match ProcessTable::scan() {
            Ok(table) => probe_terminal(&table, target),
            Err(error) => ProbeResult::pane_only(Check::unknown(error.to_string())),
        },
    }
}

/// Check 1, and what the conversation has lost.
pub(super) fn check_history(session: &Session, seat: &SeatRecord) -> Result<(Check, Option<Loss>)> {
    let Some(LaunchRecord {
        purpose: LaunchPurpose::Resume { token },
        location: Some(location),
        runtime,
        ..
    }) = &seat.launch
    else {
        return Ok((Check::not_applicable("no conversation is resumed"), None));
    };
    let Some(agent) = agent_of(runtime) else {
        return Ok((Check::unknown("its runtime is not known"), None));
    };
    let report = rig_seat::conversation(&session.home, agent, token, &location.config_dir)
        .check(&session.store.baseline(token)?)?;
    let notes = session.store.launch_notes(&seat.address)?;
    if let Some(notes) = &notes
        && notes.is_history_check_withdrawn()
        && report.check.is_passed()
    {
        return Ok((notes.history.clone(), None));
    }
    // Loss that was accepted at the launch has joined the baseline, and is still loss.
    let accepted = notes.and_then(|notes| notes.accepted_loss);
    let mut loss = loss_of(&report).cloned().or(accepted);
    if loss.is_none() && report.condition == HistoryCondition::NeverUsed {
        loss = Some(Loss {
            surviving_messages: 0,
            recorded_messages: None,
            detail: "the conversation holds no prompt".to_owned(),
        });
    }
    Ok((report.check, loss))
}
