//! What the supervisor needs to know of a seat: whether it runs, and if not, how it ended.

use rig_core::{DaemonCore, SeatFacts, agent_of};
use rig_host::process;
use rig_model::{Exit, OutcomeKind, Presence, RestorePolicy, Seat, SeatState};
use rig_seat::{LaunchEnd, RunDir};
use rig_store::LaunchPurpose;
use rig_store::supervision::SeatDeath;

use super::restart::{DeadSeat, ExitKind, SeatCondition};
use crate::error::Error;

/// Ctrl-C, as a program and as a shell report it.
const INTERRUPTED: [Exit; 2] = [Exit::Signal(2), Exit::Code(130)];

/// Also returns how a dead seat ended, if its launcher recorded that.
pub(super) fn condition_of(
    core: &DaemonCore,
    seat: &SeatFacts,
) -> Result<(SeatCondition, Option<LaunchEnd>), Error> {
    match seat.status.state {
        SeatState::Exited => {}
        SeatState::Stopped => return Ok((SeatCondition::Stopped, None)),
        SeatState::Unknown => return Ok((SeatCondition::Unclear, None)),
        _ => return Ok((SeatCondition::Running, None)),
    }
    // A launcher records how its seat ended only after cleaning up, so wait until it has gone.
    let folder = RunDir::of(core.home(), seat.address());
    if folder.status().is_some_and(|it| process::presence(&it.launcher) != Presence::Gone) {
        return Ok((SeatCondition::Unclear, None));
    }
    let launch = seat.record.launch.as_ref().map(|launch| launch.id.clone());
    let status = folder.status().filter(|status| Some(&status.launch) == launch.as_ref());
    let launch_end = status.and_then(|status| status.launch_end);

    let spec = core.store().definition(&seat.record.definition)?;
    let attempt = seat.record.outcome.as_ref().map(|recorded| recorded.attempt);
    let has_history = seat.record.has_run
        && seat.conversation.as_ref().is_none_or(|it| it.totals.prompts > 0 || it.was_busy);
    let dead = DeadSeat {
        death: SeatDeath { boot: process::current().boot, launch, attempt },
        exit: exit_kind(seat, &spec, launch_end.as_ref()),
        is_offline: core.ended_offline(&seat.record),
        was_launched_fresh: seat
            .record
            .launch
            .as_ref()
            .is_some_and(|it| matches!(it.purpose, LaunchPurpose::Fresh { .. })),
        policy: spec.restart,
        has_pane: seat.status.pane_id.is_some(),
        awaits_decision: seat.status.restore_outcome == Some(OutcomeKind::AwaitingDecision),
        would_start_fresh: agent_of(&spec.runtime).is_some()
            && spec.restore_policy != RestorePolicy::ResumeIfPossible
            && has_history,
    };
    Ok((SeatCondition::Dead(dead), launch_end))
}

fn exit_kind(seat: &SeatFacts, spec: &Seat, launch_end: Option<&LaunchEnd>) -> ExitKind {
    // A program that loses its terminal, as when tmux dies, may well exit with status 0.
    if seat.status.pane_id.is_none() {
        return ExitKind::Crashed;
    }
    if seat.record.launch.as_ref().is_some_and(|launch| launch.is_repair_shell()) {
        return ExitKind::Shell;
    }
    let Some(LaunchEnd::Exited(exit)) = launch_end else { return ExitKind::Crashed };
    let outcome = seat.record.outcome_of_launch();
    let came_up = outcome.is_some_and(|it| it.status != OutcomeKind::Failed);
    // A shell exits with the status of its last command, and a refused dialog with any.
    let any_status_is_deliberate = outcome.is_some_and(|it| it.is_dialog())
        || (spec.command.is_none() && agent_of(&spec.runtime).is_none());
    match exit {
        Exit::Code(0) if spec.command.is_some() => ExitKind::Finished,
        _ if !came_up => ExitKind::Crashed,
        Exit::Code(code) if *code == 0 || any_status_is_deliberate => ExitKind::ByPerson,
        _ if INTERRUPTED.contains(exit) => ExitKind::ByPerson,
        _ => ExitKind::Crashed,
    }
}
