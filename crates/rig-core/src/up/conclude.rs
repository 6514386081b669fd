//! From evidence to a seat's outcome. Never calls tmux or the store.

use std::time::Duration;

use rig_api::SeatProgress;
use rig_host::{PaneId, TmuxError};
use rig_model::receipt::Action;
use rig_model::{
    Address, Check, CheckResult, Checks, ConversationId, Dialog, Exit, FailureReason, FreshReason,
    Outcome, Repair, RepairKind, counted,
};
use rig_probe::ProbeResult;
use rig_runtime::agent_of;
use rig_seat::LaunchEnd;
use rig_store::LaunchPurpose;

use super::attempt::Attempt;
use super::check::{Checked, History};
use super::plan::Step;
use super::prepare::{Findings, Launch, conversation_boundary, runtime_boundary};

/// A seat in its last phase, with all that its receipt needs.
pub(super) struct Concluded {
    pub checked: Checked,
    pub findings: Findings,
    /// The launch that this attempt made or took over.
    pub launch: Option<Launch>,
    pub pane: Option<PaneId>,
    pub action: Action,
    pub conclusion: Conclusion,
}

/// An outcome, with what was seen of the launch.
pub(super) struct Conclusion {
    pub outcome: Outcome,
    /// The last probe of a seat that is still running.
    pub probe: Option<ProbeResult>,
    /// Redacted.
    pub last_screen: Option<String>,
    pub exit: Option<Exit>,
    /// Since the attempt began. Zero where nothing was launched.
    pub elapsed: Duration,
}

impl Concluded {
    /// `watched` is the pane of `launch`, if that was opened.
    pub(super) fn new(
        checked: Checked,
        mut findings: Findings,
        launch: Option<Launch>,
        watched: Option<PaneId>,
        mut conclusion: Conclusion,
    ) -> Self {
        let seat = &checked.seat;
        for repair in &findings.repairs {
            conclusion.outcome.add_detail(&repair_detail(&seat.address, repair));
        }
        if checked.history.is_some() && !findings.boundaries.is_empty() {
            let runtime =
                runtime_boundary(&findings, &seat.spec.runtime, conclusion.runtime_version());
            findings.boundaries.insert(0, conversation_boundary(&conclusion.outcome));
            findings.boundaries.push(runtime);
        }
        let action = match (checked.step(), watched) {
            (Step::Keep | Step::TakeOver, _) => Action::Kept,
            (_, Some(_)) => Action::Launched,
            (_, None) => Action::None,
        };
        let pane = watched.or(seat.seen.live_pane().map(|pane| pane.id));
        Self { checked, findings, launch, pane, action, conclusion }
    }

    /// The conversation that the outcome is about.
    pub(super) fn token(&self) -> Option<&ConversationId> {
        let shown = self.conclusion.probe.as_ref().and_then(|probe| probe.token.as_ref());
        match &self.launch {
            Some(launch) => launch.record.purpose.token().or(shown),
            None => self.checked.seat.conversation_for(self.checked.step()),
        }
    }
}

impl Conclusion {
    pub(super) fn without_launch(outcome: Outcome) -> Self {
        Self { outcome, probe: None, last_screen: None, exit: None, elapsed: Duration::ZERO }
    }

    /// For a launch that is still running.
    pub(super) fn live(
        attempt: &Attempt<'_>,
        checked: &Checked,
        Launch { record, notes }: &Launch,
        probe: ProbeResult,
    ) -> Self {
        let checks = probe.checks(notes.history.clone());
        let is_up = if record.location.is_some() {
            checks.live_checks_passed()
        } else {
            checks.process.is_passed()
        };
        let outcome = match (probe.dialog, &record.purpose, &notes.accepted_loss) {
            (Some(dialog), ..) => Outcome::at_dialog(dialog, dialog_detail(dialog), checks),
            _ if !is_up => unverified(checks),
            (_, LaunchPurpose::Fresh { because, .. }, _) => {
                Outcome::fresh(*because, fresh_detail(*because), checks)
            }
            (_, LaunchPurpose::Resume { .. }, Some(loss)) => {
                let detail = format!("loss accepted: {loss}");
                Outcome::operator_recovered(detail, Some(loss.clone()), checks.clone())
                    .unwrap_or_else(|| unverified(checks))
            }
            (_, LaunchPurpose::Resume { .. }, None) => match checks.prove() {
                Ok(proof) => Outcome::resumed(proof, resumed_detail(checked.history.as_ref())),
                Err(checks) => unverified(*checks),
            },
        };
        let last_screen = match &probe.screen {
            Some(screen) if outcome.status().needs_a_person() => {
                Some(screen.text().redacted(&attempt.redactor))
            }
            _ => None,
        };
        Self { probe: Some(probe), last_screen, ..Self::announced(attempt, checked, outcome) }
    }

    /// For a launch that has ended. `end` is `None` if its launcher did not say how.
    pub(super) fn ended(
        attempt: &Attempt<'_>,
        checked: &Checked,
        launch: &Launch,
        end: Option<LaunchEnd>,
        last_screen: Option<String>,
    ) -> Self {
        let cause = last_screen.as_deref().and_then(rig_model::cause_of_exit);
        let last_words = cause.map_or_else(String::new, |line| format!(": {line}"));
        let is_offline = agent_of(&launch.record.runtime)
            .zip(last_screen.as_deref())
            .is_some_and(|(agent, screen)| agent.about().ended_offline(screen));
        let (reason, detail, exit) = match end {
            None => (FailureReason::LaunchError, "its launcher ended without a word".into(), None),
            // The detail may quote the command, with a credential in it.
            Some(LaunchEnd::NotStarted { fault, detail }) => {
                (fault, attempt.redactor.redact(&detail).into_owned(), None)
            }
            Some(LaunchEnd::Stopped) => {
                (FailureReason::RuntimeExited, "it was stopped while it was starting".into(), None)
            }
            Some(LaunchEnd::Exited(exit)) if is_offline => {
                let detail = format!("it {exit}, since it could not reach its service{last_words}");
                (FailureReason::Offline, detail, Some(exit))
            }
            Some(LaunchEnd::Exited(exit)) => {
                (FailureReason::RuntimeExited, format!("it {exit}{last_words}"), Some(exit))
            }
        };
        let checks = Checks {
            process: Check::failed(&detail),
            ..checks_with_pane(launch, Check::failed("its pane is dead"))
        };
        let outcome = Outcome::failed(reason, detail, checks);
        Self { last_screen, exit, ..Self::announced(attempt, checked, outcome) }
    }

    /// For a launch whose pane tmux did not open.
    pub(super) fn unopened(
        attempt: &Attempt<'_>,
        checked: &Checked,
        launch: &Launch,
        error: &TmuxError,
    ) -> Self {
        let detail = error.to_string();
        let outcome = match error {
            // It may have been opened all the same, or be running already.
            TmuxError::NoAnswer { .. } | TmuxError::SeatIsRunning(_) => {
                Outcome::unverified(&detail, checks_with_pane(launch, Check::unknown(&detail)))
            }
            _ => {
                let checks = checks_with_pane(launch, Check::failed(&detail));
                Outcome::failed(FailureReason::LaunchError, detail, checks)
            }
        };
        Self::announced(attempt, checked, outcome)
    }

    pub(super) fn runtime_version(&self) -> Option<&str> {
        self.probe.as_ref()?.version.as_deref()
    }

    /// Tells the caller of the outcome at once, while other seats may still be starting.
    fn announced(attempt: &Attempt<'_>, checked: &Checked, outcome: Outcome) -> Self {
        let (address, status) = (&checked.seat.address, outcome.status());
        attempt.report_progress(address, SeatProgress::Settled(status));
        let elapsed = attempt.began.elapsed();
        tracing::debug!(%address, %status, ?elapsed, "settled");
        Self { elapsed, ..Self::without_launch(outcome) }
    }
}

fn checks_with_pane(launch: &Launch, pane: Check) -> Checks {
    ProbeResult::pane_only(pane).checks(launch.notes.history.clone())
}

/// Names the first check that applies and has not passed.
fn unverified(checks: Checks) -> Outcome {
    let unproven = checks
        .each()
        .into_iter()
        .find(|(_, check)| !check.is_passed() && check.result != CheckResult::NotApplicable);
    let detail = match unproven {
        Some((name, check)) => format!("{name} is not proven: {}", check.detail),
        None => "not proven".to_owned(),
    };
    Outcome::unverified(detail, checks)
}

/// What the attempt did to the seat's files, to follow the detail of any outcome.
fn repair_detail(Address { rig, seat }: &Address, repair: &Repair) -> String {
    match repair.kind {
        RepairKind::TakenAsIs => format!("; {}", repair.detail),
        _ => format!(
            "; repaired: {}; if that undid your own edit, stop the seat, edit again and run `rig up {rig} --as-is {seat}`",
            repair.detail
        ),
    }
}

fn resumed_detail(history: Option<&History>) -> String {
    let Some(History { report, had_baseline, .. }) = history else {
        return counted(0usize, "message");
    };
    let mut detail = counted(report.digest.message_count, "message");
    if report.digest.is_compacted {
        detail += ", the older ones as a summary";
    }
    if !had_baseline {
        detail += ", with no record to compare them with";
    }
    if report.digest.turn_is_open {
        detail += "; its last turn was cut off, and was not run again";
    }
    if report.undoes_rewind {
        detail += &format!("; {}", rig_history::UNDONE_REWIND);
    }
    detail
}

pub(crate) fn fresh_detail(because: FreshReason) -> &'static str {
    match because {
        FreshReason::FirstLaunch => "first launch",
        FreshReason::Policy => "a new conversation, by its restore policy",
        FreshReason::Requested => "a new conversation, as requested",
        FreshReason::NeverUsed => "a new conversation, since it had never been given a prompt",
        FreshReason::Terminal => "a terminal starts anew",
    }
}

fn dialog_detail(dialog: Dialog) -> &'static str {
    match dialog {
        Dialog::Trust => "it asks whether to trust its folder",
        Dialog::Login => "it needs a login",
        Dialog::Update => "it offers an update",
        Dialog::Picker => "it asks which conversation to open, or how",
        Dialog::Permission => "it asks for a permission",
        Dialog::Settings => "it reports an error in its settings",
        Dialog::Hooks => "it asks for a review of hooks",
        Dialog::Folder => "it asks which folder to work in",
        Dialog::Archived => "it asks whether to unarchive its conversation",
        Dialog::InUse => "it says that its conversation is open elsewhere",
        Dialog::Other => "it waits at a dialog",
    }
}
