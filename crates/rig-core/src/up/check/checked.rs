//! The two phases of a seat in check 1: its conversation has been read, and then judged.

use rig_model::{Check, Checks, Loss};

use super::history::History;
use super::rules::{HistoryFacts, step_after_check};
use crate::up::plan::{SeatAttempt, Step};

/// A seat whose conversation has been read, and not yet repaired. Its `Resume` is still a wish.
pub(crate) struct Examined {
    pub(super) seat: SeatAttempt,
    pub(super) step: Step,
    pub(super) history: Option<History>,
}

/// A seat whose step is final. It is `Resume` only where check 1 or a person's choice allows that.
pub(crate) struct Checked {
    pub seat: SeatAttempt,
    /// Private, so that no later step can change it.
    step: Step,
    /// The conversation that it resumes, replaces or holds.
    pub history: Option<History>,
}

impl Examined {
    /// Applies the result of check 1 to a plan to resume.
    pub(super) fn decide(self) -> Checked {
        let Self { seat, step, history } = self;
        let step = match (step, &history) {
            (Step::Resume(token), Some(history)) => {
                let facts = HistoryFacts {
                    report: &history.report,
                    config_dir: &history.location.config_dir,
                    may_be_unused: history.record.as_ref().is_some_and(|it| !it.is_unwritten()),
                };
                step_after_check(token, &seat.choice, &facts)
            }
            (Step::Resume(token), None) => Step::Leave(format!(
                "there is no telling where conversation {token} is kept: HOME is not set"
            )),
            (step, _) => step,
        };
        Checked { seat, step, history }
    }

    pub(super) fn leave(self, why: String) -> Checked {
        Checked { seat: self.seat, step: Step::Leave(why), history: self.history }
    }
}

impl Checked {
    pub(crate) fn step(&self) -> &Step {
        &self.step
    }

    pub(crate) fn loss(&self) -> Option<&Loss> {
        self.history.as_ref()?.loss()
    }

    pub(crate) fn history_check(&self) -> Check {
        match (&self.step, &self.history) {
            (Step::Fresh { .. }, _) => Check::not_applicable("no conversation is resumed"),
            (_, Some(history)) => history.report.check.clone(),
            (_, None) => Check::unknown("no conversation was examined"),
        }
    }

    /// The five checks, if nothing is launched.
    pub(crate) fn unlaunched_checks(&self) -> Checks {
        Checks::not_launched(self.history_check())
    }
}
