//! From evidence to a seat's outcome. Does no I/O.

use rig_api::SeatProgress;
use rig_host::TmuxError;
use rig_model::{
    Check, Checks, Dialog, FailureReason, FreshReason, Outcome, Repair, RepairKind, counted,
};
use rig_probe::Reading;
use rig_seat::Ending;
use rig_store::Purpose;

use super::attempt::Attempt;
use super::case::Case;

impl Case {
    pub(super) fn conclude_live(&mut self, attempt: &Attempt<'_>, reading: Reading) {
        let Some((launch, notes)) = &self.launch else { return };
        let checks = reading.checks(notes.history.clone());
        let is_up = if launch.place.is_some() {
            checks.live_checks_passed()
        } else {
            checks.process.is_passed()
        };
        let outcome = match (reading.dialog, &launch.purpose, &notes.accepted_loss) {
            (Some(dialog), ..) => Outcome::at_dialog(dialog, dialog_detail(dialog), checks),
            _ if !is_up => unverified(checks),
            (_, Purpose::Fresh { because, .. }, _) => {
                Outcome::fresh(*because, fresh_detail(*because), checks)
            }
            (_, Purpose::Resume { .. }, Some(loss)) => {
                let detail = format!("loss accepted: {loss}");
                Outcome::operator_recovered(detail, Some(loss.clone()), checks.clone())
                    .unwrap_or_else(|| unverified(checks))
            }
            (_, Purpose::Resume { .. }, None) => match checks.prove() {
                Ok(proof) => Outcome::resumed(proof, self.resumed_detail()),
                Err(checks) => unverified(*checks),
            },
        };
        if outcome.status().needs_a_person() {
            self.findings.last_screen =
                reading.screen.as_ref().map(|screen| screen.text().redacted(&attempt.redactor));
        }
        self.findings.reading = Some(reading);
        self.conclude(attempt, outcome);
    }

    pub(super) fn conclude_ended(&mut self, attempt: &Attempt<'_>, ending: Ending) {
        let last_line = self
            .findings
            .last_screen
            .iter()
            .flat_map(|screen| screen.lines())
            .rfind(|line| !line.trim().is_empty());
        let last_words = last_line.map_or_else(String::new, |line| format!(": {}", line.trim()));
        let (fault, detail) = match ending {
            // It may quote the command, with a credential in it.
            Ending::NotStarted { fault, detail } => {
                (fault, attempt.redactor.redact(&detail).into_owned())
            }
            Ending::Stopped => {
                (FailureReason::RuntimeExited, "it was stopped while it was starting".to_owned())
            }
            Ending::Exited(exit) => {
                self.findings.exit = Some(exit);
                (FailureReason::RuntimeExited, format!("it {exit}{last_words}"))
            }
        };
        self.findings.reading = None;
        let checks = Checks {
            process: Check::failed(&detail),
            ..self.checks_with_pane(Check::failed("its pane is dead"))
        };
        self.conclude(attempt, Outcome::failed(fault, detail, checks));
    }

    pub(super) fn conclude_unopened(&mut self, attempt: &Attempt<'_>, error: &TmuxError) {
        let outcome = match error {
            // It may have been opened all the same, or be running already.
            TmuxError::NoAnswer { .. } | TmuxError::SeatIsRunning(_) => Outcome::unverified(
                error.to_string(),
                self.checks_with_pane(Check::unknown(error.to_string())),
            ),
            _ => Outcome::failed(
                FailureReason::LaunchError,
                error.to_string(),
                self.checks_with_pane(Check::failed(error.to_string())),
            ),
        };
        self.conclude(attempt, outcome);
    }

    fn checks_with_pane(&self, pane: Check) -> Checks {
        Reading::blank(pane).checks(
            self.launch
                .as_ref()
                .map_or_else(|| self.history_check(), |(_, notes)| notes.history.clone()),
        )
    }

    fn conclude(&mut self, attempt: &Attempt<'_>, outcome: Outcome) {
        (attempt.progress)(&self.address.seat, SeatProgress::Settled(outcome.status()));
        tracing::debug!(address = %self.address, status = %outcome.status(), elapsed = ?attempt.began.elapsed(), "settled");
        self.findings.elapsed = attempt.began.elapsed();
        self.outcome = Some(outcome);
    }

    /// What the attempt did to the seat's files, to follow the detail of any outcome.
    pub(super) fn repairs_in_words(&self) -> String {
        let rig_model::Address { rig, seat } = &self.address;
        let describe = |repair: &Repair| match repair.kind {
            RepairKind::TakenAsIs => format!("; {}", repair.detail),
            _ => format!(
                "; repaired: {} (if that undid your own edit, stop the seat, edit again and run `rig up {rig} --as-is {seat}`)",
                repair.detail
            ),
        };
        self.findings.repairs.iter().map(describe).collect()
    }

    fn resumed_detail(&self) -> String {
        let digest = self.history.as_ref().map(|history| &history.finding.digest);
        let mut detail = counted(digest.map_or(0, |digest| digest.message_count), "message");
        if digest.is_some_and(|digest| digest.is_compacted) {
            detail += ", the older ones as a summary";
        }
        if self.history.as_ref().is_some_and(|history| !history.had_baseline) {
            detail += ", with no record to compare them with";
        }
        if digest.is_some_and(|digest| digest.turn_is_open) {
            detail += "; its last turn was cut off, and was not run again";
        }
        if self.history.as_ref().is_some_and(|history| history.finding.undoes_rewind) {
            detail += &format!("; {}", rig_history::UNDONE_REWIND);
        }
        detail
    }
}

fn unverified(checks: Checks) -> Outcome {
    let doubt = checks.named().into_iter().find(|(_, check)| {
        !check.is_passed() && check.result != rig_model::CheckResult::NotApplicable
    });
    let detail = doubt.map_or_else(
        || "not proven".to_owned(),
        |(name, check)| format!("{name} is not proven: {}", check.detail),
    );
    Outcome::unverified(detail, checks)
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
