//! What the drill of one seat needs, gathered so that it can run without the database.

use rig_history::HistoryBaseline;
use rig_model::{Env, Redactor};
use rig_runtime::{Agent, agent_of};
use rig_seat::{UnsavedTurns, config_location};
use rig_store::SeatRecord;

use crate::conversations::turn_logs::baseline_with;
use crate::environment::seat_environment;
use crate::error::{Error, Result};
use crate::session::Session;

pub(super) struct SeatDrill {
    pub agent: &'static dyn Agent,
    pub conversation: rig_history::Conversation,
    pub baseline: HistoryBaseline,
    /// Whether rig's own record allows that it was never used.
    pub may_be_unused: bool,
    pub env: Env,
    pub redactor: Redactor,
}

pub(super) fn plan_seat(
    session: &Session,
    seat: &SeatRecord,
    caller: &Env,
    turn_logs: &[UnsavedTurns],
    redactor: &Redactor,
) -> Result<Option<SeatDrill>> {
    let Some(token) = &seat.occupant else { return Ok(None) };
    let record = session.store.conversation(token)?;
    let Some(agent) = agent_of(record.as_ref().map_or(&seat.runtime, |it| &it.runtime)) else {
        return Ok(None);
    };
    // Only PATH is used, so a secret that is not set is no reason to stop.
    let env = seat_environment(session, seat, Some(caller)).unwrap_or_else(|_| caller.clone());
    let may_be_unused = record.as_ref().is_some_and(|record| !record.is_unwritten());
    let location = record
        .map(|it| it.location)
        .or_else(|| config_location(agent, &env, &seat.cwd))
        .ok_or(Error::NoHome)?;
    let conversation = rig_seat::conversation(&session.home, agent, token, &location.config_dir);
    Ok(Some(SeatDrill {
        agent,
        baseline: baseline_with(session, turn_logs, &conversation)?,
        conversation,
        may_be_unused,
        env,
        redactor: redactor.clone(),
    }))
}
