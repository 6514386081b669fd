//! Reads each seat's conversation, and finds who else has it open. Changes nothing.

use std::collections::BTreeMap;

use rig_history::{Conversation, HistoryBaseline};
use rig_home::{cpu_count, in_parallel};
use rig_host::process::identify;
use rig_model::{ConversationId, DecisionReason, SeatId};
use rig_runtime::{Agent, Holder, agent_of};
use rig_seat::locations_by_hand;
use rig_seat::{UnsavedTurns, config_location};
use rig_store::{ConfigLocation, ConversationRecord};

use super::checked::Examined;
use super::history::History;
use crate::conversations::turn_logs::{baseline_with, turn_logs};
use crate::environment::Environments;
use crate::error::Result;
use crate::liveness::Liveness;
use crate::session::Session;
use crate::up::plan::{Planned, SeatAttempt, Step};

/// A conversation that is about to be read, with all that this needs from the store.
struct ConversationToRead {
    agent: &'static dyn Agent,
    conversation: Conversation,
    location: ConfigLocation,
    record: Option<ConversationRecord>,
    baseline: HistoryBaseline,
}

/// Reads several conversations at once, and keeps the order of the seats.
pub(crate) fn examine(
    session: &Session,
    environments: &Environments,
    planned: Vec<Planned>,
) -> Result<Vec<Examined>> {
    let turn_logs = turn_logs(session)?;
    let mut jobs = Vec::new();
    for planned in planned {
        jobs.push((locate(session, &planned, environments, &turn_logs)?, planned));
    }
    let to_read = jobs.iter().filter(|(located, _)| located.is_some()).count();
    let mut examined = in_parallel(jobs, cpu_count().min(to_read), |(located, planned)| {
        let Planned { seat, step } = planned;
        match located {
            Some(located) => read(seat, step, located),
            None => Examined { seat, step, history: None },
        }
    });
    refuse_second_takers(&mut examined);
    Ok(examined)
}

fn locate(
    session: &Session,
    Planned { seat, step }: &Planned,
    environments: &Environments,
    turn_logs: &[UnsavedTurns],
) -> Result<Option<ConversationToRead>> {
    let token = match step {
        Step::TakeOver => {
            seat.last_launch().and_then(|it| it.replaces.as_ref().or(it.purpose.token()))
        }
        _ => step.conversation().or(seat.occupant()),
    };
    let Some(token) = token else { return Ok(None) };
    let record = session.store.conversation(token)?;
    let runtime = record.as_ref().map_or(&seat.spec.runtime, |record| &record.runtime);
    let Some(agent) = agent_of(runtime) else { return Ok(None) };
    let location = match &record {
        Some(record) => Some(record.location.clone()),
        None => {
            // A secret that is not set fails this seat alone, when its command is built.
            let env = environments.for_seat(&session.home, &seat.address, &seat.spec.env, None);
            let env = env.as_ref().unwrap_or(environments.remembered.inherited());
            let has_it =
                |it: &ConfigLocation| !agent.transcripts().files(&it.config_dir, token).is_empty();
            let usual = config_location(agent, env, &seat.cwd);
            // A conversation that is new to rig was begun by hand, from the caller's shell.
            let by_hand = locations_by_hand(agent, &session.env, &seat.cwd);
            usual.clone().into_iter().chain(by_hand).find(has_it).or(usual)
        }
    };
    let Some(location) = location else { return Ok(None) };
    let conversation = rig_seat::conversation(&session.home, agent, token, &location.config_dir);
    let baseline = baseline_with(session, turn_logs, &conversation)?;
    Ok(Some(ConversationToRead { agent, conversation, location, record, baseline }))
}

fn read(mut seat: SeatAttempt, mut step: Step, located: ConversationToRead) -> Examined {
    let ConversationToRead { agent, conversation, location, record, baseline } = located;
    let is_resuming = matches!(step, Step::Resume(_));
    let report = match conversation.check(&baseline) {
        Ok(report) => report,
        Err(error) if is_resuming => {
            let step = Step::Leave(format!("its history cannot be read: {error}"));
            return Examined { seat, step, history: None };
        }
        Err(error) => {
            seat.warnings.push(format!("its packet lacks its conversation: {error}"));
            return Examined { seat, step, history: None };
        }
    };
    if is_resuming {
        step = ask_if_in_use(&seat, agent, &location, &conversation.token).unwrap_or(step);
        if let Some(copy) = &report.longer_copy {
            seat.warnings.push(format!(
                "its conversation has gone further in a copy, {}, which is not the file that it resumes",
                copy.display()
            ));
        }
    }
    let had_baseline = !baseline.is_empty();
    let history = History { conversation, location, record, had_baseline, report };
    Examined { seat, step, history: Some(history) }
}

/// The step that replaces a resume, if another process has the conversation open or may have.
fn ask_if_in_use(
    seat: &SeatAttempt,
    agent: &dyn Agent,
    location: &ConfigLocation,
    token: &ConversationId,
) -> Option<Step> {
    // A seat that is about to be restarted holds its own conversation until then.
    let shown = seat.seen.status.as_ref().and_then(|status| status.token.as_ref());
    if seat.seen.liveness() == Liveness::Alive && shown == Some(token) {
        return None;
    }
    let reason = DecisionReason::ConversationInUse;
    match agent.holder(&location.config_dir, token) {
        Holder::Nobody => None,
        // The holder is the seat's own runtime, which its launcher may not have reported yet.
        Holder::Process(Some(pid)) if identify(pid).is_some_and(|it| seat.seen.runs(&it)) => None,
        Holder::Process(Some(pid)) => {
            Some(Step::ask(reason, format!("conversation {token} is open in process {pid}")))
        }
        Holder::Process(None) => {
            Some(Step::ask(reason, format!("conversation {token} is open in another process")))
        }
        Holder::Unknown(_) if seat.choice.is_vouched_for => None,
        Holder::Unknown(why) => Some(Step::Ask {
            reason,
            detail: format!("conversation {token} may be open elsewhere: {why}"),
            candidates: vec![token.clone()],
        }),
    }
}

/// If two seats were last in one conversation, only the first resumes it.
fn refuse_second_takers(examined: &mut [Examined]) {
    let mut takers = BTreeMap::<ConversationId, &SeatId>::new();
    for Examined { seat, step, .. } in examined {
        let Step::Resume(token) = step else { continue };
        let taker = *takers.entry(token.clone()).or_insert(&seat.address.seat);
        if *taker != seat.address.seat {
            let detail = format!("conversation {token} is being resumed by {taker}");
            *step = Step::ask(DecisionReason::ConversationInUse, detail);
        }
    }
}
