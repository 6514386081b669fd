//! Resumes a copy of each conversation with the installed runtime against a stub model, and
//! compares what the model is sent with what the transcript holds. The originals are only read.

mod compare;
mod stage;

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use rig_core::{Orchestrator, agent_of, place_of};
use rig_history::{Baseline, Condition};
use rig_model::{Env, Redactor, RigName, SeatId, Token, counted, shortened};
use rig_runtime::Agent;
use rig_seat::Unsaved;
use rig_store::SeatRecord;
use schemars::JsonSchema;
use serde::Serialize;

use self::stage::Stage;
use crate::{KeepError, Result};

/// How long one runtime has to send its request.
pub const DRILL_TIMEOUT: Duration = Duration::from_secs(120);
/// A runtime takes some hundreds of megabytes.
const MOST_AT_ONCE: usize = 4;
const INTERRUPT_POLL: Duration = Duration::from_millis(20);

pub struct DrillRequest<'a> {
    pub rig: &'a RigName,
    /// Its `PATH` finds the runtimes, as that of a typed `up` would.
    pub caller: &'a Env,
    pub timeout: Duration,
    /// Once set, the runtimes are ended and the copies removed.
    pub is_interrupted: &'a AtomicBool,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Drill {
    pub rig_name: RigName,
    pub passed: bool,
    /// One for each agent seat.
    pub nodes: Vec<DrilledSeat>,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct DrilledSeat {
    pub logical_id: SeatId,
    pub runtime: String,
    pub resume_token: Option<Token>,
    pub passed: bool,
    /// The prompts and replies that the transcript holds since its last compaction.
    pub expected_messages: usize,
    /// How many of those reached the model, whole and in their order.
    pub received_messages: usize,
    pub detail: String,
}

/// All that one rehearsal needs, so that it can run without the database.
struct Script {
    agent: &'static dyn Agent,
    conversation: rig_history::Conversation,
    baseline: Baseline,
    /// Whether rig's own record allows that it was never used.
    may_be_unused: bool,
    env: Env,
    redactor: Redactor,
}

pub fn drill(rigs: &Orchestrator, request: &DrillRequest<'_>) -> Result<Drill> {
    let (mut nodes, mut scripts) = (Vec::new(), Vec::new());
    let (turn_logs, redactor) =
        (rigs.turn_logs()?, rigs.redactor_or_shapes_only(Some(request.rig)));
    for seat in rigs.store.seats(Some(request.rig))? {
        if seat.is_dropped || agent_of(&seat.runtime).is_none() {
            continue;
        }
        scripts.push(script(rigs, &seat, request.caller, &turn_logs, &redactor)?);
        let is_undecided =
            seat.occupant.is_none() && !rigs.store.candidates(&seat.address)?.is_empty();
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
    let is_interrupted = || request.is_interrupted.load(Ordering::Relaxed);
    let jobs = Mutex::new(nodes.iter_mut().zip(scripts).filter_map(|(node, it)| Some((node, it?))));
    let next = || jobs.lock().ok()?.next().filter(|_| !is_interrupted());
    let work = || {
        for (node, script) in std::iter::from_fn(next) {
            if let Err(why) = rehearse(&stage, &script, request.timeout, node) {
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
        return Err(KeepError::Interrupted);
    }
    Ok(Drill { rig_name: request.rig.clone(), passed: nodes.iter().all(|node| node.passed), nodes })
}

const UNUSED: &str = "it has no conversation yet, so nothing was rehearsed";

fn script(
    rigs: &Orchestrator,
    seat: &SeatRecord,
    caller: &Env,
    turn_logs: &[Unsaved],
    redactor: &Redactor,
) -> Result<Option<Script>> {
    let Some(token) = &seat.occupant else { return Ok(None) };
    let record = rigs.store.conversation(token)?;
    let Some(agent) = agent_of(record.as_ref().map_or(&seat.runtime, |it| &it.runtime)) else {
        return Ok(None);
    };
    // Only PATH is used, so a secret that is not set is no reason to stop.
    let env = rigs.seat_environment(seat, Some(caller)).unwrap_or_else(|_| caller.clone());
    let may_be_unused = record.as_ref().is_some_and(|record| !record.is_unwritten());
    let place =
        record.map(|it| it.place).or_else(|| place_of(agent, &env)).ok_or(KeepError::NoHome)?;
    let conversation = rig_seat::conversation(&rigs.home, agent, token, &place.config_dir);
    Ok(Some(Script {
        agent,
        baseline: rigs.baseline_with(turn_logs, &conversation)?,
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
        Condition::NeverUsed if script.may_be_unused => return Ok(()),
        Condition::NeverUsed => return Err("its conversation has no transcript".to_owned()),
        // What is left of a damaged conversation might well arrive whole.
        _ if !finding.is_restorable => {
            node.expected_messages = script.baseline.tally().messages;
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
