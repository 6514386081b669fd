//! What a seat's status means to its supervisor.

use rig_core::{DaemonCore, SeatFacts, agent_of};
use rig_host::process;
use rig_model::{Exit, Presence, RestorePolicy, Seat, SeatState, Status};
use rig_seat::{Ending, RunDir};
use rig_store::supervision::Death;

use super::restart::{Dead, End, Sight};
use crate::error::Error;

/// Ctrl-C, as a program and as a shell report it.
const INTERRUPTED: [Exit; 2] = [Exit::Signal(2), Exit::Code(130)];

/// Also gives how a dead seat ended, if its launcher lived to say.
pub(super) fn sight(rigs: &DaemonCore, seat: &SeatFacts) -> Result<(Sight, Option<Ending>), Error> {
    match seat.status.state {
        SeatState::Exited => {}
        SeatState::Stopped => return Ok((Sight::Stopped, None)),
        SeatState::Unknown => return Ok((Sight::Unclear, None)),
        _ => return Ok((Sight::Running, None)),
    }
    // A launcher says how its seat ended only once it has cleared up, so it is read after it has gone.
    let folder = RunDir::of(rigs.home(), seat.address());
    if folder.status().is_some_and(|it| process::presence(&it.launcher) != Presence::Gone) {
        return Ok((Sight::Unclear, None));
    }
    let launch = seat.record.launch.as_ref().map(|launch| launch.id.clone());
    let status = folder.status().filter(|status| Some(&status.launch) == launch.as_ref());
    let ending = status.and_then(|status| status.ending);

    let spec = rigs.store().definition(&seat.record.definition)?;
    let attempt = seat.record.settled.as_ref().map(|settled| settled.attempt);
    let has_history = seat.record.has_run
        && seat.conversation.as_ref().is_none_or(|it| it.tally.prompts > 0 || it.was_busy);
    let dead = Dead {
        death: Death { boot: process::current().boot, launch, attempt },
        end: end(seat, &spec, ending.as_ref()),
        policy: spec.restart,
        has_pane: seat.status.pane_id.is_some(),
        awaits_decision: seat.status.restore_outcome == Some(Status::AwaitingDecision),
        would_start_fresh: agent_of(&spec.runtime).is_some()
            && spec.restore_policy != RestorePolicy::ResumeIfPossible
            && has_history,
    };
    Ok((Sight::Dead(dead), ending))
}

fn end(seat: &SeatFacts, spec: &Seat, ending: Option<&Ending>) -> End {
    // A program that loses its terminal, as when tmux dies, may well exit with status 0.
    if seat.status.pane_id.is_none() {
        return End::Crashed;
    }
    if seat.record.launch.as_ref().is_some_and(|launch| launch.is_shell) {
        return End::Shell;
    }
    let Some(Ending::Exited(exit)) = ending else { return End::Crashed };
    let standing = seat.record.standing_of_launch();
    let came_up = standing.is_some_and(|it| it.status != Status::Failed);
    // A shell exits with the status of its last command, and a refused dialog with any.
    let is_any_status_meant = standing.is_some_and(|it| it.is_dialog())
        || (spec.command.is_none() && agent_of(&spec.runtime).is_none());
    match exit {
        Exit::Code(0) if spec.command.is_some() => End::Finished,
        _ if !came_up => End::Crashed,
        Exit::Code(code) if *code == 0 || is_any_status_meant => End::ByPerson,
        _ if INTERRUPTED.contains(exit) => End::ByPerson,
        _ => End::Crashed,
    }
}
