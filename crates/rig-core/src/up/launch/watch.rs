//! Probes one launch until nothing more is to be learned by waiting.

use std::time::{Duration, Instant};

use rig_api::SeatProgress;
use rig_host::process::ProcessTable;
use rig_host::{PaneRef, process};
use rig_model::{CheckResult, ConversationId, Dialog, Presence, SeatState};
use rig_probe::{
    LiveCheck, ProbeResult, ProbeTarget, probe_agent, probe_pane_only, probe_terminal,
};
use rig_runtime::{Agent, agent_of};
use rig_seat::{LaunchEnd, LiveStatus, RunDir};

use super::recheck::recheck_history;
use crate::session::Session;
use crate::up::attempt::Attempt;
use crate::up::check::Checked;
use crate::up::conclude::{Concluded, Conclusion};
use crate::up::prepare::{Findings, Launch};

/// Between probes of a pane whose runtime has shown itself, and of one that may be at a dialog.
/// Each probe takes CPU time from the agents, so both are stretched while many are starting.
const FAST_INTERVAL: Duration = Duration::from_millis(25);
const SLOW_INTERVAL: Duration = Duration::from_millis(400);
/// A terminal's command that is still working by then has not failed at once.
const TERMINAL_SETTLING: Duration = Duration::from_millis(500);
/// A dialog that is still open by then did not take its keys.
const ANSWER_TIMEOUT: Duration = Duration::from_secs(2);
const MOST_ANSWERS: u8 = 5;
const LAST_SCREEN_LINES: usize = 100;
/// For a launcher to record how its runtime ended.
const LAUNCHER_EXIT_TIMEOUT: Duration = Duration::from_secs(4);

/// A seat whose pane is open.
pub(super) struct Launched {
    pub checked: Checked,
    pub findings: Findings,
    pub launch: Launch,
    pub pane: PaneRef,
}

pub(super) struct Watch {
    pub launched: Launched,
    agent: Option<&'static dyn Agent>,
    opened_at: Instant,
    probed_at: Instant,
    /// The conversation and state that the launcher reported at the last probe.
    reported: (Option<ConversationId>, SeatState),
    /// How often the trust dialog was answered, and when last.
    answers: u8,
    answered_at: Option<Instant>,
}

impl Launched {
    /// `conclusion` stands unless the seat has ended since, while the others were starting.
    pub(super) fn conclude(
        self,
        session: &Session,
        attempt: &Attempt<'_>,
        mut conclusion: Conclusion,
    ) -> Concluded {
        let has_ended = |status: &LiveStatus| {
            let mut processes = status.child.iter().chain([&status.launcher]);
            processes.any(|it| process::presence(it) == Presence::Gone)
        };
        if let Some(status) = self.status(session).filter(has_ended)
            && conclusion.probe.is_some()
        {
            process::wait_until_gone(&[status.launcher], LAUNCHER_EXIT_TIMEOUT);
            conclusion = self.ended(session, attempt, self.recorded_end(session));
        }
        let Self { checked, findings, launch, pane } = self;
        Concluded::new(checked, findings, Some(launch), Some(pane.id), conclusion)
    }

    /// What the launcher of this very launch has reported.
    fn status(&self, session: &Session) -> Option<LiveStatus> {
        let status = RunDir::of(&session.home, &self.checked.seat.address).status();
        status.filter(|status| status.launch == self.launch.record.id)
    }

    fn recorded_end(&self, session: &Session) -> Option<LaunchEnd> {
        self.status(session)?.launch_end
    }

    fn ended(
        &self,
        session: &Session,
        attempt: &Attempt<'_>,
        end: Option<LaunchEnd>,
    ) -> Conclusion {
        let screen = session.tmux.capture(&self.pane, LAST_SCREEN_LINES).ok();
        let last_screen = screen.map(|text| text.redacted(&attempt.redactor));
        let mut conclusion =
            Conclusion::ended(attempt, &self.checked, &self.launch, end, last_screen);
        if let Some(conflict) =
            self.status(session).as_ref().and_then(LiveStatus::location_conflict)
        {
            conclusion.outcome.add_detail(conflict);
        }
        conclusion
    }
}

impl Watch {
    pub(super) fn new(launched: Launched) -> Self {
        let now = Instant::now();
        Self {
            agent: agent_of(&launched.launch.record.runtime),
            launched,
            opened_at: now,
            probed_at: now,
            reported: (None, SeatState::Starting),
            answers: 0,
            answered_at: None,
        }
    }

    pub(super) fn is_agent(&self) -> bool {
        self.agent.is_some()
    }

    /// `None` until the seat is ready, at a dialog, out of time or ended. `crowd` is how many
    /// agents are starting on each core.
    pub(super) fn poll(
        &mut self,
        session: &Session,
        attempt: &Attempt<'_>,
        table: Option<&ProcessTable>,
        crowd: u32,
    ) -> Option<Conclusion> {
        let status = self.launched.status(session);
        if let Some(status) = &status {
            let record = &mut self.launched.launch.record;
            record.location = status.location(record).cloned();
        }
        if let Some(end) = status.as_ref().and_then(|status| status.launch_end.clone()) {
            return Some(self.launched.ended(session, attempt, Some(end)));
        }
        let is_late = self.opened_at.elapsed() >= attempt.timeout;
        let is_due = self.take_turn(status.as_ref(), crowd) || is_late;
        let Launched { checked, launch, pane, .. } = &self.launched;
        let run_dir = RunDir::of(&session.home, &checked.seat.address);
        let target = status
            .as_ref()
            .and_then(|status| ProbeTarget::new(&launch.record, status, &run_dir, pane.clone()));
        let probe = match (target, self.agent, table) {
            (Some(target), Some(_), _) if is_due => probe_agent(&session.tmux, &target),
            (Some(target), None, Some(table)) => probe_terminal(table, &target),
            _ if is_due => probe_pane_only(&session.tmux, pane),
            _ => return None,
        };

        let is_launcher_gone = || match &status {
            Some(status) => process::presence(&status.launcher) == Presence::Gone,
            None => probe.pane.result == CheckResult::Failed,
        };
        if !probe.process.is_passed() && is_launcher_gone() {
            let end = self.launched.recorded_end(session);
            return Some(self.launched.ended(session, attempt, end));
        }
        let is_answered = attempt.goal.options.is_trusted && self.answer_trust(session, &probe);
        let has_settled = self.agent.is_none() && self.opened_at.elapsed() >= TERMINAL_SETTLING;
        let Launched { checked, launch, .. } = &mut self.launched;
        match probe.first_unpassed() {
            _ if probe.dialog.is_some() && !is_answered => {}
            Some(LiveCheck::Ready) if has_settled => {}
            Some(check) if !is_late => {
                let progress = SeatProgress::Awaiting(check.name());
                attempt.report_progress(&checked.seat.address, progress);
                return None;
            }
            _ => {}
        }
        recheck_history(session, checked, launch);
        Some(Conclusion::live(attempt, checked, launch, probe))
    }

    /// Whether a probe is due. If it is, the pause before the next starts now.
    fn take_turn(&mut self, status: Option<&LiveStatus>, crowd: u32) -> bool {
        let reported =
            status.map_or((None, SeatState::Starting), |it| (it.token.clone(), it.state));
        let pause = match reported {
            (_, SeatState::Idle) if reported != self.reported => Duration::ZERO,
            (Some(_), _) => FAST_INTERVAL * crowd,
            (None, _) if self.answered_at.is_some() => SLOW_INTERVAL,
            (None, _) => SLOW_INTERVAL * crowd,
        };
        let is_due = self.probed_at.elapsed() >= pause;
        if is_due {
            self.probed_at = Instant::now();
            self.reported = reported;
        }
        is_due
    }

    /// Returns whether the pane shows the folder-trust dialog, and it is being answered.
    fn answer_trust(&mut self, session: &Session, probe: &ProbeResult) -> bool {
        let (Some(Dialog::Trust), Some(screen), Some(agent)) =
            (probe.dialog, &probe.screen, self.agent)
        else {
            return false;
        };
        // A dialog that is closing may still be redrawn, and spare keys would land in the prompt.
        if self.answered_at.is_some_and(|at| at.elapsed() < ANSWER_TIMEOUT) {
            return true;
        }
        if self.answers >= MOST_ANSWERS {
            return false;
        }
        let Some(keys) = agent.trust_keys(screen) else { return false };
        self.answers += 1;
        self.answered_at = Some(Instant::now());
        session.tmux.send_keys(&self.launched.pane, &keys).is_ok()
    }
}
