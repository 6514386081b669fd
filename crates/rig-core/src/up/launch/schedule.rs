//! Opens panes, a bounded number at a time, and polls them until every seat has an outcome.

use std::collections::BTreeMap;
use std::time::Duration;

use rig_api::SeatProgress;
use rig_home::{cpu_count, crash_point};
use rig_host::process::ProcessTable;
use rig_host::{NewPane, PaneRef, TmuxError};
use rig_model::{Edge, Team};
use rig_seat::launcher_argv;

use super::logins::LoginTurns;
use super::order::start_order;
use super::watch::{Launched, Watch};
use crate::session::Session;
use crate::up::attempt::Attempt;
use crate::up::check::Checked;
use crate::up::conclude::{Concluded, Conclusion};
use crate::up::plan::Step;
use crate::up::prepare::{Findings, Launch, Next, Prepared};

/// Between readings of the launchers' status files, which cost next to nothing.
const ROUND: Duration = Duration::from_millis(5);
/// How many agents may be starting at once. Terminals cost too little to count.
const AGENTS_PER_CORE: usize = 4;
const FEWEST_SLOTS: usize = 12;

/// A launch that waits for a free slot, or for its login.
struct Queued {
    checked: Checked,
    findings: Findings,
    launch: Launch,
}

/// Returns the seats in the order of the spec.
pub(crate) fn launch_and_watch(
    session: &Session,
    attempt: &Attempt<'_>,
    prepared: Vec<Prepared>,
) -> Vec<Concluded> {
    let Team { seats, edges, .. } = &attempt.goal.team;
    let mut concluded = Vec::new();
    let mut to_launch = BTreeMap::new();
    for Prepared { checked, findings, next } in prepared {
        match next {
            Next::Watch(launch) => {
                let seat = checked.seat.address.seat.clone();
                to_launch.insert(seat, Queued { checked, findings, launch: *launch });
            }
            Next::Report(outcome) => {
                let progress = SeatProgress::Settled(outcome.status());
                attempt.report_progress(&checked.seat.address, progress);
                let conclusion = Conclusion::without_launch(*outcome);
                concluded.push(Concluded::new(checked, findings, None, None, conclusion));
            }
        }
    }
    let in_order = start_order(seats, edges).into_iter();
    let mut queue: Vec<_> = in_order.filter_map(|it| to_launch.remove(&seats[it].id)).collect();

    let mut watches = Vec::<Watch>::new();
    let mut settled = Vec::new();
    let cores = cpu_count();
    let slots = (cores * AGENTS_PER_CORE).max(FEWEST_SLOTS);
    let agents = |watches: &[Watch]| watches.iter().filter(|it| it.is_agent()).count();
    let mut logins = LoginTurns::new(&session.home, attempt.timeout);
    while !(queue.is_empty() && watches.is_empty()) {
        logins.end_turns(|id| watches.iter().any(|it| it.launched.launch.record.id == *id));
        let free_slots = slots.saturating_sub(agents(&watches));
        let batch = take_batch(&mut queue, free_slots, &mut logins, edges);
        let panes = open_panes(session, attempt, &batch);
        for (Queued { checked, findings, launch }, pane) in batch.into_iter().zip(panes) {
            match pane {
                Ok(pane) => watches.push(Watch::new(Launched { checked, findings, launch, pane })),
                Err(error) => {
                    let conclusion = Conclusion::unopened(attempt, &checked, &launch, &error);
                    concluded.push(Concluded::new(
                        checked,
                        findings,
                        Some(launch),
                        None,
                        conclusion,
                    ));
                }
            }
        }

        let has_terminal = watches.iter().any(|it| !it.is_agent());
        let table = if has_terminal { ProcessTable::scan().ok() } else { None };
        let crowd = agents(&watches).div_ceil(cores).max(1) as u32;
        let mut index = 0;
        while let Some(watch) = watches.get_mut(index) {
            match watch.poll(session, attempt, table.as_ref(), crowd) {
                Some(conclusion) => settled.push((watches.remove(index).launched, conclusion)),
                None => index += 1,
            }
        }
        if !(queue.is_empty() && watches.is_empty()) {
            std::thread::sleep(ROUND);
        }
    }
    drop(logins);
    for (launched, conclusion) in settled {
        concluded.push(launched.conclude(session, attempt, conclusion));
    }
    concluded.sort_by_cached_key(|it| {
        seats.iter().position(|seat| seat.id == it.checked.seat.address.seat)
    });
    concluded
}

/// The launches at the front of the queue, up to the first agent that has no slot. One that waits
/// for its login is passed over, and so are those that must start after it.
fn take_batch(
    queue: &mut Vec<Queued>,
    mut free_slots: usize,
    logins: &mut LoginTurns<'_>,
    edges: &[Edge],
) -> Vec<Queued> {
    let (mut passed_over, mut is_full) = (Vec::new(), false);
    let may_start = |Queued { checked, launch, .. }: &mut Queued| {
        let (seat, is_agent) = (&checked.seat.address.seat, checked.seat.is_agent());
        is_full |= is_agent && free_slots == 0;
        if is_full {
            return false;
        }
        let mut orders = edges.iter().filter_map(Edge::start_order);
        let must_wait = orders.any(|(first, then)| then == seat && passed_over.contains(first))
            || *checked.step() != Step::TakeOver && !logins.admit(&launch.record);
        if must_wait {
            passed_over.push(seat.clone());
        } else {
            free_slots -= usize::from(is_agent);
        }
        !must_wait
    };
    queue.extract_if(.., may_start).collect()
}

/// Each launch's pane, from one call to tmux. A launch that is taken over already has its pane.
fn open_panes(
    session: &Session,
    attempt: &Attempt<'_>,
    batch: &[Queued],
) -> Vec<Result<PaneRef, TmuxError>> {
    let is_open = |it: &Queued| *it.checked.step() == Step::TakeOver;
    let mut wanted = Vec::new();
    for Queued { checked, launch, .. } in batch.iter().filter(|it| !is_open(it)) {
        let (address, id) = (&checked.seat.address, &launch.record.id);
        attempt.report_progress(address, SeatProgress::Launching);
        wanted.push(NewPane {
            address: address.clone(),
            launch: id.clone(),
            argv: launcher_argv(&session.home, address, id),
            replaces: checked.seat.seen.pane.as_ref().map(|it| it.id),
        });
    }
    let mut opened = session.tmux.open(&wanted).into_iter();
    if !wanted.is_empty() {
        crash_point("up.panes_opened");
    }
    let pane_of = |it: &Queued| {
        let pane =
            if is_open(it) { it.checked.seat.seen.pane.clone().map(Ok) } else { opened.next() };
        Ok(PaneRef::from(&pane.ok_or(TmuxError::PaneGone)??))
    };
    batch.iter().map(pane_of).collect()
}
