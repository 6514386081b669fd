//! Records what is about to be done, in one transaction and before anything is launched.

use rig_home::Key;
use rig_host::process;
use rig_model::{Address, AttemptId, SnapshotId, SnapshotKind};

use super::goal::Goal;
use super::plan::{Planned, Step};
use super::request::UpRequest;
use crate::environment::{Environments, remember};
use crate::error::Result;
use crate::session::Session;
use crate::snapshots::save_snapshot;

/// Returns the new attempt and its snapshot, or `None` if every seat is kept as it is.
pub(super) fn record_intent(
    session: &Session,
    goal: &Goal,
    request: &UpRequest,
    environments: &Environments,
    key: &Key,
    planned: &[Planned],
) -> Result<Option<(AttemptId, Option<SnapshotId>)>> {
    let rig = &goal.team.name;
    let has_work = planned.iter().any(|it| it.step != Step::Keep);
    let is_restore =
        has_work && planned.iter().any(|it| it.seat.record.is_some() && !it.seat.is_first_launch);
    session.store.transaction(|| {
        let before = if is_restore {
            Some(save_snapshot(session, rig, SnapshotKind::PreRestore)?)
        } else {
            None
        };
        if !goal.respects_stops {
            record_goal(session, goal, planned)?;
        }
        let is_stored = session.store.environment(rig)?.is_some();
        if is_stored || request.caller.is_some() || !request.overrides.0.is_empty() {
            remember(session, rig, key, &environments.remembered)?;
        }
        if !has_work {
            return Ok(None);
        }
        let snapshot = goal.snapshot.as_ref().map(|(id, _)| *id).or(before);
        Ok(Some((session.store.begin_attempt(rig, &process::current(), snapshot)?, snapshot)))
    })
}

/// Records that this team should run.
fn record_goal(session: &Session, goal: &Goal, planned: &[Planned]) -> Result<()> {
    let rig = &goal.team.name;
    let was_running = session.store.rig(rig)?.is_some_and(|rig| rig.should_run);
    session.store.save_team(&goal.team, &goal.options)?;
    session.store.set_should_run(rig, true)?;
    for seat in &goal.team.seats {
        let is_left_out = !planned.iter().any(|it| it.seat.address.seat == seat.id);
        // A stopped seat that is left out stays stopped, now that the rig as a whole is not.
        if !is_left_out || !was_running {
            session.store.set_parked(&Address::new(rig, &seat.id), is_left_out)?;
        }
    }
    // So that a plain `up` can finish a restore that is killed, or that needs a decision.
    for saved in goal.snapshot.iter().flat_map(|(_, snapshot)| &snapshot.seats) {
        if let Some(token) = &saved.occupant {
            session.store.set_occupant(&Address::new(rig, &saved.id), token)?;
        }
    }
    Ok(())
}
