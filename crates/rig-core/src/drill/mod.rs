//! Resumes a copy of each conversation with the installed runtime against a stub model, and
//! compares what the model is sent with what the transcript holds. The originals are only read.

mod compare;
mod stage;

use std::sync::Mutex;
use std::sync::atomic::Ordering;
use std::time::Duration;

use rig_api::{Drill, DrillReport, DrilledSeat, Monitor};
use rig_history::{HistoryBaseline, HistoryCondition};
use rig_model::{Env, Redactor, counted, shortened};
use rig_runtime::Agent;
use rig_seat::Unsaved;
use rig_store::SeatRecord;

use self::stage::Stage;
use crate::conversations::turn_logs::{baseline_with, turn_logs};
use crate::environment::{place_of, redactor_or_shapes_only, seat_environment};
use crate::error::{Error, Result};
use crate::runtimes::agent_of;
use crate::session::Session;

/// How long one runtime has to send its request.
const DRILL_TIMEOUT: Duration = Duration::from_secs(120);
/// A runtime takes some hundreds of megabytes.
const MOST_AT_ONCE: usize = 4;
const INTERRUPT_POLL: Duration = Duration::from_millis(20);

/// All that one rehearsal needs, so that it can run without the database.
struct Script {
    agent: &'static dyn Agent,
    conversation: rig_history::Conversation,
    baseline: HistoryBaseline,
    /// Whether rig's own record allows that it was never used.
    may_be_unused: bool,
    env: Env,
    redactor: Redactor,
}

pub(crate) fn drill(
    session: &Session,
    request: Drill,
    monitor: Monitor<'_>,
) -> Result<DrillReport> {
    let rig = &session.find_rig(request.rig.as_deref())?.name;
    let timeout = request.timeout.unwrap_or(DRILL_TIMEOUT);
    let (mut nodes, mut scripts) = (Vec::new(), Vec::new());
    let (turn_logs, redactor) = (turn_logs(session)?, redactor_or_shapes_only(session, Some(rig)));
    for seat in session.store.seats(Some(rig))? {
        if seat.is_dropped || agent_of(&seat.runtime).is_none() {
            continue;
        }
        scripts.push(script(session, &seat, &session.env, &turn_logs, &redactor)?);
        let is_undecided =
            seat.occupant.is_none() && !session.store.candidates(&seat.address)?.is_empty();
        let detail = if is_undecided { "no occupant is on record" } else { UNUSED };
        nodes.push(DrilledSeat {
            logical_id: seat.address.seat,
            runtime: seat.runtime,
            resume_token: seat.occupant,
            passed: !is_undecided,
            expected_messages: 0,
            received_messages: 0,
            detail: detail.to_owned(),
        });
    }
    let stage = Stage::new()?;
    let interrupt = monitor.is_interrupted;
    let is_interrupted = || interrupt.load(Ordering::Relaxed);
    let jobs = Mutex::new(nodes.iter_mut().zip(scripts).filter_map(|(node, it)| Some((node, it?))));
    let next = || jobs.lock().ok()?.next().filter(|_| !is_interrupted());
    let work = || {
        for (node, script) in std::iter::from_fn(next) {
            if let Err(why) = rehearse(&stage, &script, timeout, node) {
                (node.passed, node.detail) = (false, why);
            }
        }
    };
    let threads = std::thread::available_parallelism().map_or(1, usize::from).min(MOST_AT_ONCE);
    std::thread::scope(|scope| {
        let workers: Vec<_> = (0..threads).map(|_| scope.spawn(work)).collect();
        while !workers.iter().all(|worker| worker.is_finished()) {
            if is_interrupted() {
                stage.end_processes();
            }
            std::thread::sleep(INTERRUPT_POLL);
        }
    });
    if is_interrupted() {
        return Err(Error::Interrupted);
    }
    Ok(DrillReport { rig_name: rig.clone(), passed: nodes.iter().all(|node| node.passed), nodes })
}

const UNUSED: &str = "it has no conversation yet, so nothing was rehearsed";

fn script(
    session: &Session,
    seat: &SeatRecord,
    caller: &Env,
    turn_logs: &[Unsaved],
    redactor: &Redactor,
) -> Result<Option<Script>> {
    let Some(token) = &seat.occupant else { return Ok(None) };
    let record = session.store.conversation(token)?;
    let Some(agent) = agent_of(record.as_ref().map_or(&seat.runtime, |it| &it.runtime)) else {
        return Ok(None);
    };
    // Only PATH is used, so a secret that is not set is no reason to stop.
    let env = seat_environment(session, seat, Some(caller)).unwrap_or_else(|_| caller.clone());
    let may_be_unused = record.as_ref().is_some_and(|record| !record.is_unwritten());
    let place = record.map(|it| it.place).or_else(|| place_of(agent, &env)).ok_or(Error::NoHome)?;
    let conversation = rig_seat::conversation(&session.home, agent, token, &place.config_dir);
    Ok(Some(Script {
        agent,
        baseline: baseline_with(session, turn_logs, &conversation)?,
        conversation,
        may_be_unused,
        env,
        redactor: redactor.clone(),
    }))
}

/// The error says why the seat did not pass.
fn rehearse(
    stage: &Stage,
    script: &Script,
    timeout: Duration,
    node: &mut DrilledSeat,
) -> Result<(), String> {
    if agent_of(&node.runtime).is_none_or(|it| it.about().title != script.agent.about().title) {
        return Err(format!("its conversation belongs to {}", script.agent.about().title));
    }
    let finding = script.conversation.check(&script.baseline).map_err(|error| error.to_string())?;
    match finding.condition {
        HistoryCondition::NeverUsed if script.may_be_unused => return Ok(()),
        HistoryCondition::NeverUsed => return Err("its conversation has no transcript".to_owned()),
        // What is left of a damaged conversation might well arrive whole.
        _ if !finding.is_restorable => {
            node.expected_messages = script.baseline.totals().messages;
            return Err(format!("its history cannot be restored: {}", finding.check.detail));
        }
        _ => {}
    }
    let scene = stage
        .set(&node.logical_id, script)
        .map_err(|error| format!("it was not copied: {error}"))?;
    let expected = &scene.expected;
    node.expected_messages = expected.len();
    let missing = compare::missing(expected, &scene.play(script, timeout)?);
    node.received_messages = expected.len() - missing.len();
    if let Some(&first) = missing.first() {
        return Err(format!(
            "the model was not sent {}, or not in order; the first is number {}, the {}'s {:?}",
            counted(missing.len(), "message"),
            first + 1,
            expected[first].role,
            shortened(&expected[first].text.redacted(&script.redactor), 60),
        ));
    }
    let since = if finding.digest.is_compacted { " since its last compaction" } else { "" };
    node.detail = format!("the model was sent every message{since}, in order");
    Ok(())
}
