//! Resumes a copy of each conversation with the installed runtime against a stub model, and
//! compares what the model is sent with what the transcript holds. The originals are only read.

mod compare;
mod plan;
mod scratch;

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use rig_api::{Drill, DrillReport, DrilledSeat, Monitor};
use rig_history::HistoryCondition;
use rig_home::{cpu_count, in_parallel};
use rig_model::{counted, shortened};
use rig_runtime::agent_of;

use self::plan::{SeatDrill, plan_seat};
use self::scratch::Scratch;
use crate::conversations::turn_logs::turn_logs;
use crate::environment::redactor_or_shapes_only;
use crate::error::{Error, Result};
use crate::session::Session;

/// How long one runtime has to send its request.
const DRILL_TIMEOUT: Duration = Duration::from_secs(120);
/// A runtime takes some hundreds of megabytes.
const MOST_AT_ONCE: usize = 4;
const INTERRUPT_POLL: Duration = Duration::from_millis(20);

pub(crate) fn drill(
    session: &Session,
    request: Drill,
    monitor: Monitor<'_>,
) -> Result<DrillReport> {
    let rig = &session.find_rig(request.rig.as_deref())?.name;
    let timeout = request.timeout.unwrap_or(DRILL_TIMEOUT);
    let (mut nodes, mut plans) = (Vec::new(), Vec::new());
    let (turn_logs, redactor) = (turn_logs(session)?, redactor_or_shapes_only(session, Some(rig)));
    for seat in session.store.seats(Some(rig))? {
        if seat.is_dropped || agent_of(&seat.runtime).is_none() {
            continue;
        }
        plans.push(plan_seat(session, &seat, &session.env, &turn_logs, &redactor)?);
        let is_undecided =
            seat.occupant.is_none() && !session.store.candidates(&seat.address)?.is_empty();
        let detail = if is_undecided { "no occupant is on record" } else { UNUSED };
        nodes.push(DrilledSeat {
            logical_id: seat.address.seat,
            runtime: seat.runtime,
            runtime_version: None,
            resume_token: seat.occupant,
            passed: !is_undecided,
            expected_messages: 0,
            received_messages: 0,
            detail: detail.to_owned(),
        });
    }
    let scratch = Scratch::new()?;
    let interrupt = monitor.is_interrupted;
    let is_interrupted = || interrupt.load(Ordering::Relaxed);
    let jobs = nodes.iter_mut().zip(plans).filter_map(|(node, plan)| Some((node, plan?)));
    let jobs: Vec<_> = jobs.collect();
    let run = |(node, plan): (&mut DrilledSeat, SeatDrill)| {
        if !is_interrupted()
            && let Err(why) = rehearse(&scratch, &plan, timeout, interrupt, node)
        {
            node.passed = false;
            node.detail = why;
        }
    };
    std::thread::scope(|scope| {
        let working = scope.spawn(|| in_parallel(jobs, cpu_count().min(MOST_AT_ONCE), run));
        while !working.is_finished() {
            if is_interrupted() {
                scratch.end_processes();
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

/// The error says why the seat did not pass.
fn rehearse(
    scratch: &Scratch,
    plan: &SeatDrill,
    timeout: Duration,
    interrupt: &AtomicBool,
    node: &mut DrilledSeat,
) -> Result<(), String> {
    if agent_of(&node.runtime).is_none_or(|it| it.about().title != plan.agent.about().title) {
        return Err(format!("its conversation belongs to {}", plan.agent.about().title));
    }
    let checked = plan.conversation.check(&plan.baseline).map_err(|error| error.to_string())?;
    match checked.condition {
        HistoryCondition::NeverUsed if plan.may_be_unused => return Ok(()),
        HistoryCondition::NeverUsed => return Err("its conversation has no transcript".to_owned()),
        // What is left of a damaged conversation might well arrive whole.
        _ if !checked.is_restorable => {
            node.expected_messages = plan.baseline.totals().messages;
            return Err(format!("its history cannot be restored: {}", checked.check.detail));
        }
        _ => {}
    }
    let seat_copy = scratch
        .copy_seat(&node.logical_id, plan)
        .map_err(|error| format!("it was not copied: {error}"))?;
    let expected = &seat_copy.expected;
    node.expected_messages = expected.len();
    let began = Instant::now();
    let request = seat_copy.resume(plan, timeout);
    // A runtime that hangs would do so again.
    if request.is_ok() || (began.elapsed() < timeout && !interrupt.load(Ordering::Relaxed)) {
        node.runtime_version = seat_copy.runtime_version(plan);
    }
    let missing = compare::missing(expected, &request?);
    node.received_messages = expected.len() - missing.len();
    if let Some(&first) = missing.first() {
        return Err(format!(
            "the model was not sent {}, or not in order; the first is number {}, the {}'s {:?}",
            counted(missing.len(), "message"),
            first + 1,
            expected[first].role,
            shortened(&expected[first].text.redacted(&plan.redactor), 60),
        ));
    }
    let since = if checked.digest.is_compacted { " since its last compaction" } else { "" };
    node.detail = format!("the model was sent every message{since}, in order");
    Ok(())
}
