//! Opens panes, a bounded number at a time, and watches each launch until there is a verdict.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use rig_api::SeatProgress;
use rig_home::crash_point;
use rig_host::process::Table;
use rig_host::{NewPane, PaneRef, process};
use rig_model::{CheckResult, ConversationId, Dialog, FailureReason, Presence, SeatState};
use rig_probe::{LiveCheck, ProbeTarget, Reading};
use rig_receipt::Action;
use rig_runtime::Agent;
use rig_seat::{Ending, LiveStatus, RunDir, launcher_argv};

use super::attempt::Attempt;
use super::case::Case;
use super::plan::{Step, start_order};
use super::recheck::recheck_history;
use crate::error::Result;
use crate::runtimes::agent_of;
use crate::session::Session;

/// Between readings of the launchers' status files, which cost next to nothing.
const ROUND: Duration = Duration::from_millis(5);
/// Between looks at a pane whose runtime has shown itself, and at one that may be at a dialog.
/// Each look takes CPU time from the agents, so a crowd stretches these as it does their starts.
const CLOSE_WATCH: Duration = Duration::from_millis(25);
const SLOW_WATCH: Duration = Duration::from_millis(400);
/// A terminal's command that is still working by then has not failed at once.
const TERMINAL_SETTLING: Duration = Duration::from_millis(500);
/// A dialog that is still open by then did not take its keys.
const KEY_PATIENCE: Duration = Duration::from_secs(2);
/// How many agents may be starting at once.
const AGENTS_PER_CORE: usize = 4;
const FEWEST_SLOTS: usize = 12;
const MOST_ANSWERS: u8 = 5;
const LAST_SCREEN_LINES: usize = 40;
/// For a launcher to say how its runtime ended.
const LAST_WORD: Duration = Duration::from_secs(4);

pub(super) enum Verdict {
    /// Nothing more is to be learned by waiting: it is ready, at a dialog, or out of time.
    Read(Box<Reading>),
    Ended(Option<Ending>),
}

struct Watch {
    index: usize,
    pane: PaneRef,
    agent: Option<&'static dyn Agent>,
    opened: Instant,
    looked: Instant,
    /// What the launcher said at the last look.
    said: (Option<ConversationId>, SeatState),
    answers: u8,
    /// When the trust dialog was last answered.
    answered: Option<Instant>,
}

impl Watch {
    /// Whether to look at the pane now. `crowd` is how many agents are starting on each core.
    fn take_turn(&mut self, status: Option<&LiveStatus>, crowd: u32) -> bool {
        let says = status.map_or((None, SeatState::Starting), |it| (it.token.clone(), it.state));
        let pause = match says {
            (_, SeatState::Idle) if says != self.said => Duration::ZERO,
            (Some(_), _) => CLOSE_WATCH * crowd,
            (None, _) if self.answered.is_some() => SLOW_WATCH,
            (None, _) => SLOW_WATCH * crowd,
        };
        let is_due = self.looked.elapsed() >= pause;
        if is_due {
            (self.looked, self.said) = (Instant::now(), says);
        }
        is_due
    }
}

pub(super) fn launch_and_watch(session: &Session, attempt: &Attempt<'_>, cases: &mut [Case]) {
    let team = &attempt.goal.team;
    let case_of = |position: usize| {
        cases.iter().position(|case| case.address.seat == team.seats[position].id)
    };
    let in_order = start_order(&team.seats, &team.edges).into_iter().filter_map(case_of);
    let mut waiting: VecDeque<_> =
        in_order.filter(|&index| cases[index].launch.is_some()).collect();
    for case in cases.iter() {
        case.outcome.iter().for_each(|it| {
            (attempt.progress)(&case.address.seat, SeatProgress::Settled(it.status()))
        });
    }

    let (mut watches, mut done): (Vec<Watch>, Vec<Watch>) = Default::default();
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    // Terminals cost too little to count.
    let agents = |watches: &[Watch]| watches.iter().filter(|it| it.agent.is_some()).count();
    while !(waiting.is_empty() && watches.is_empty()) {
        let mut slots =
            (cores * AGENTS_PER_CORE).max(FEWEST_SLOTS).saturating_sub(agents(&watches));
        let mut fits = |index: &usize| {
            slots.checked_sub(cases[*index].is_agent().into()).map(|left| slots = left).is_some()
        };
        let batch: Vec<_> =
            std::iter::from_fn(|| waiting.pop_front_if(|index| fits(index))).collect();
        watches.extend(open_panes(session, attempt, cases, &batch));

        let table = watches
            .iter()
            .any(|watch| watch.agent.is_none())
            .then(Table::scan)
            .and_then(Result::ok);
        let crowd = agents(&watches).div_ceil(cores).max(1) as u32;
        done.extend(watches.extract_if(.., |watch| {
            let case = &mut cases[watch.index];
            let verdict = poll(session, attempt, case, watch, table.as_ref(), crowd);
            verdict.map(|verdict| settle(session, attempt, case, &watch.pane, verdict)).is_some()
        }));
        if !watches.is_empty() {
            std::thread::sleep(ROUND);
        }
    }
    // One that came up early may have ended while the others were starting.
    for watch in done {
        let case = &mut cases[watch.index];
        let has_ended = |status: &LiveStatus| {
            let mut processes = status.child.iter().chain([&status.launcher]);
            processes.any(|it| process::presence(it) == Presence::Gone)
        };
        if let Some(status) = status_of(session, case).filter(has_ended)
            && case.findings.reading.is_some()
        {
            process::wait_until_gone(&[status.launcher], LAST_WORD);
            let ending = status_of(session, case).and_then(|status| status.ending);
            settle(session, attempt, case, &watch.pane, Verdict::Ended(ending));
        }
    }
}

fn open_panes(
    session: &Session,
    attempt: &Attempt<'_>,
    cases: &mut [Case],
    batch: &[usize],
) -> Vec<Watch> {
    let new_pane = |case: &Case| {
        let (launch, _) = case.launch.as_ref().filter(|_| case.step != Step::Finish)?;
        (attempt.progress)(&case.address.seat, SeatProgress::Launching);
        let (argv, replaces) = (
            launcher_argv(&session.home, &case.address, &launch.id),
            case.seen.pane.as_ref().map(|it| it.id),
        );
        Some(NewPane { address: case.address.clone(), launch: launch.id.clone(), argv, replaces })
    };
    let wanted: Vec<_> = batch.iter().filter_map(|&index| new_pane(&cases[index])).collect();
    let mut opened = session.tmux.open(&wanted).into_iter();
    if !wanted.is_empty() {
        crash_point("up.panes_opened");
    }
    let mut watches = Vec::new();
    for &index in batch {
        let case = &mut cases[index];
        let pane =
            if case.step == Step::Finish { case.seen.pane.clone().map(Ok) } else { opened.next() };
        match pane.unwrap_or(Err(rig_host::TmuxError::PaneGone)) {
            Ok(pane) => {
                case.findings.pane = Some(pane.id);
                if case.step != Step::Finish {
                    case.findings.action = Action::Launched;
                }
                let agent = case.launch.as_ref().and_then(|(launch, _)| agent_of(&launch.runtime));
                let (pane, now) = (PaneRef::from(&pane), Instant::now());
                watches.push(Watch {
                    index,
                    pane,
                    agent,
                    opened: now,
                    looked: now,
                    said: (None, SeatState::Starting),
                    answers: 0,
                    answered: None,
                });
            }
            Err(error) => case.conclude_unopened(attempt, &error),
        }
    }
    watches
}

fn status_of(session: &Session, case: &Case) -> Option<LiveStatus> {
    let (launch, _) = case.launch.as_ref()?;
    RunDir::of(&session.home, &case.address).status().filter(|status| status.launch == launch.id)
}

fn poll(
    session: &Session,
    attempt: &Attempt<'_>,
    case: &Case,
    watch: &mut Watch,
    table: Option<&Table>,
    crowd: u32,
) -> Option<Verdict> {
    let (launch, _) = case.launch.as_ref()?;
    let status = status_of(session, case);
    if let Some(ending) = status.as_ref().and_then(|status| status.ending.clone()) {
        return Some(Verdict::Ended(Some(ending)));
    }
    let is_late = watch.opened.elapsed() >= attempt.timeout;
    let is_due = watch.take_turn(status.as_ref(), crowd) || is_late;
    let run_dir = RunDir::of(&session.home, &case.address);
    let target =
        status.as_ref().and_then(|it| ProbeTarget::new(launch, it, &run_dir, watch.pane.clone()));
    let reading = match (target, watch.agent, table) {
        (Some(target), Some(_), _) if is_due => rig_probe::probe_agent(&session.tmux, &target),
        (Some(target), None, Some(table)) => rig_probe::probe_terminal(table, &target),
        _ if is_due => rig_probe::probe_pane_only(&session.tmux, &watch.pane),
        _ => return None,
    };

    let launcher_is_gone =
        || status.as_ref().map(|status| process::presence(&status.launcher) == Presence::Gone);
    if !reading.process.is_passed()
        && launcher_is_gone().unwrap_or(reading.pane.result == CheckResult::Failed)
    {
        return Some(Verdict::Ended(status_of(session, case).and_then(|status| status.ending)));
    }
    let is_answered = attempt.goal.options.is_trusted && answer_trust(session, watch, &reading);
    let has_settled = watch.agent.is_none() && watch.opened.elapsed() >= TERMINAL_SETTLING;
    match reading.first_unpassed() {
        _ if reading.dialog.is_some() && !is_answered => {}
        Some(LiveCheck::Ready) if has_settled => {}
        Some(check) if !is_late => {
            (attempt.progress)(
                &case.address.seat,
                SeatProgress::Awaiting(check.as_str().to_owned()),
            );
            return None;
        }
        _ => {}
    }
    Some(Verdict::Read(Box::new(reading)))
}

/// Returns whether the pane shows the folder-trust dialog, and it is being answered.
fn answer_trust(session: &Session, watch: &mut Watch, reading: &Reading) -> bool {
    let (Some(Dialog::Trust), Some(screen), Some(agent)) =
        (reading.dialog, &reading.screen, watch.agent)
    else {
        return false;
    };
    // A dialog that is closing may still be redrawn, and spare keys would become a draft.
    if watch.answered.is_some_and(|at| at.elapsed() < KEY_PATIENCE) {
        return true;
    }
    let Some(keys) = agent.trust_keys(screen).filter(|_| watch.answers < MOST_ANSWERS) else {
        return false;
    };
    watch.answers += 1;
    watch.answered = Some(Instant::now());
    session.tmux.send_keys(&watch.pane, &keys).is_ok()
}

fn settle(
    session: &Session,
    attempt: &Attempt<'_>,
    case: &mut Case,
    pane: &PaneRef,
    verdict: Verdict,
) {
    match verdict {
        Verdict::Read(reading) => {
            recheck_history(session, case);
            case.conclude_live(attempt, *reading);
        }
        Verdict::Ended(ending) => {
            let screen = session.tmux.capture(pane, LAST_SCREEN_LINES).ok();
            case.findings.last_screen = screen.map(|text| text.redacted(&attempt.redactor));
            let lost = || Ending::NotStarted {
                fault: FailureReason::LaunchError,
                detail: "its launcher ended without a word".into(),
            };
            case.conclude_ended(attempt, ending.unwrap_or_else(lost));
        }
    }
}
