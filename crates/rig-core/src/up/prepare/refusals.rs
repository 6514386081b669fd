//! Which seats of a spec could not be launched, whether or not they run now. It asks the code that
//! launches them, and reads no transcript.

use std::path::Path;

use rig_api::{Folder, RefusedSeat};
use rig_model::FreshReason;

use super::command::{LaunchFailure, build_command, check_folder};
use crate::environment::Environments;
use crate::error::{Error, Result};
use crate::session::Session;
use crate::up::goal::{Goal, environments_for, find_goal};
use crate::up::plan::{Planned, SeatAttempt, Step, plan_seats};
use crate::up::request::{Target, UpRequest};

impl Session {
    /// The outer error refuses the whole spec. The inner one says why its seats could not be checked.
    pub(crate) fn refused_seats(&self, spec: &Path) -> Result<Result<Vec<RefusedSeat>>> {
        let (goal, request) = match goal_of(self, spec) {
            Ok(found) => found,
            Err(error) => return Ok(Err(error)),
        };
        self.check_case_of_seats(&goal.team)?;
        Ok(check_each_seat(self, goal, &request))
    }
}

/// Why the seat could not start a new conversation.
fn refusal_of(
    session: &Session,
    goal: &Goal,
    environments: &Environments,
    seat: &SeatAttempt,
) -> Option<LaunchFailure> {
    let step = Step::Fresh { because: FreshReason::FirstLaunch, replaces: None };
    let build = |()| build_command(session, goal, environments, seat, &step, None, None);
    check_folder(session, seat).and_then(build).err()
}

/// With what its rig remembers, such as `--cwd`.
fn goal_of(session: &Session, spec: &Path) -> Result<(Goal, UpRequest)> {
    let find = |name| {
        let spec_or_name = Some(spec.to_string_lossy().into_owned());
        let target = Target::Typed { spec_or_name, name, cwd: Folder::AsBefore };
        let request = UpRequest::new(target, Some(session.env.clone()));
        Ok((find_goal(session, &request)?, request))
    };
    match find(None) {
        // It would run under another name, with nothing of the rig that has this one.
        Err(Error::NameTaken { .. }) => find(uuid::Uuid::new_v4().to_string().parse().ok()),
        found => found,
    }
}

fn check_each_seat(
    session: &Session,
    mut goal: Goal,
    request: &UpRequest,
) -> Result<Vec<RefusedSeat>> {
    let environments = environments_for(session, &mut goal, request)?;
    let planned = plan_seats(session, &goal, request)?;
    let refused = planned.iter().filter_map(|Planned { seat, .. }| {
        let (reason, detail) = refusal_of(session, &goal, &environments, seat)?;
        Some(RefusedSeat { logical_id: seat.spec.id.clone(), reason, detail })
    });
    Ok(refused.collect())
}
