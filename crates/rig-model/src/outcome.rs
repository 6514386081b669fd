//! What an attempt found for one seat.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    Checks, DecisionReason, Dialog, FailureReason, FreshReason, Loss, OutcomeReason, Proof,
};

crate::words! {
    /// The word for an outcome.
    #[schemars(rename = "Status")]
    pub enum OutcomeKind {
        Resumed = "resumed",
        Fresh = "fresh",
        AwaitingDecision = "awaiting-decision",
        AttentionRequired = "attention_required",
        Failed = "failed",
        OperatorRecovered = "operator_recovered",
    }
}

impl OutcomeKind {
    pub fn needs_a_person(self) -> bool {
        matches!(self, Self::AwaitingDecision | Self::AttentionRequired | Self::Failed)
    }
}

/// A seat's outcome with its evidence. The fields are private, and there is no `Deserialize`, so
/// that the word `resumed` can only come from a [`Proof`].
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Outcome {
    summary: OutcomeSummary,
    checks: Checks,
}

/// An outcome without its checks, as it is stored and shown.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct OutcomeSummary {
    pub status: OutcomeKind,
    /// An open set of words; null for `resumed`.
    pub reason: Option<OutcomeReason>,
    pub detail: String,
    pub loss: Option<Loss>,
}

impl OutcomeSummary {
    pub fn is_dialog(&self) -> bool {
        matches!(self.reason, Some(OutcomeReason::Dialog(_)))
    }
}

impl Outcome {
    fn new(
        status: OutcomeKind,
        reason: Option<OutcomeReason>,
        detail: impl Into<String>,
        checks: Checks,
    ) -> Self {
        let summary = OutcomeSummary { status, reason, detail: detail.into(), loss: None };
        Self { summary, checks }
    }

    pub fn resumed(proof: Proof, detail: impl Into<String>) -> Self {
        Self::new(OutcomeKind::Resumed, None, detail, proof.into())
    }

    pub fn fresh(reason: FreshReason, detail: impl Into<String>, checks: Checks) -> Self {
        Self::new(OutcomeKind::Fresh, Some(OutcomeReason::Fresh(reason)), detail, checks)
    }

    pub fn awaiting_decision(
        reason: DecisionReason,
        detail: impl Into<String>,
        loss: Option<Loss>,
        checks: Checks,
    ) -> Self {
        Self::new(
            OutcomeKind::AwaitingDecision,
            Some(OutcomeReason::Decision(reason)),
            detail,
            checks,
        )
        .with_loss(loss)
    }

    pub fn at_dialog(dialog: Dialog, detail: impl Into<String>, checks: Checks) -> Self {
        Self::new(
            OutcomeKind::AttentionRequired,
            Some(OutcomeReason::Dialog(dialog)),
            detail,
            checks,
        )
    }

    pub fn unverified(detail: impl Into<String>, checks: Checks) -> Self {
        Self::new(OutcomeKind::AttentionRequired, Some(OutcomeReason::Unverified), detail, checks)
    }

    pub fn failed(reason: FailureReason, detail: impl Into<String>, checks: Checks) -> Self {
        Self::new(OutcomeKind::Failed, Some(OutcomeReason::Failure(reason)), detail, checks)
    }

    /// `None` unless checks 2 to 5 passed, and either check 1 did or the loss is stated.
    pub fn operator_recovered(
        detail: impl Into<String>,
        loss: Option<Loss>,
        checks: Checks,
    ) -> Option<Self> {
        let is_history_accounted_for = checks.history.is_passed() || loss.is_some();
        if !checks.live_checks_passed() || !is_history_accounted_for {
            return None;
        }
        Some(Self::new(OutcomeKind::OperatorRecovered, None, detail, checks).with_loss(loss))
    }

    /// Rebuilds a stored outcome. `None` if its checks do not support its status.
    pub fn from_stored(summary: OutcomeSummary, checks: Checks) -> Option<Self> {
        match summary.status {
            OutcomeKind::Resumed => Some(Self::resumed(checks.prove().ok()?, summary.detail)),
            OutcomeKind::OperatorRecovered => {
                Self::operator_recovered(summary.detail, summary.loss, checks)
            }
            _ => Some(Self { summary, checks }),
        }
    }

    fn with_loss(mut self, loss: Option<Loss>) -> Self {
        self.summary.loss = loss;
        self
    }

    pub fn add_detail(&mut self, more: &str) {
        self.summary.detail += more;
    }

    pub fn status(&self) -> OutcomeKind {
        self.summary.status
    }

    pub fn summary(&self) -> &OutcomeSummary {
        &self.summary
    }

    pub fn checks(&self) -> &Checks {
        &self.checks
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::{Check, CheckResult};

    fn any_checks() -> impl Strategy<Value = Checks> {
        let result = prop_oneof![4 => Just(CheckResult::Passed), 1 => prop::sample::select(CheckResult::ALL)];
        prop::array::uniform5(result).prop_map(|results| {
            let [history, pane, process, identity, ready] =
                results.map(|result| Check { result, detail: String::new() });
            Checks { history, pane, process, identity, ready }
        })
    }

    proptest! {
        #[test]
        fn only_five_passes_make_a_proof(checks in any_checks()) {
            let passes = checks.each().iter().filter(|(_, check)| check.result == CheckResult::Passed).count();
            prop_assert_eq!(checks.prove().is_ok(), passes == 5);
        }

        #[test]
        fn a_stored_word_is_not_taken_on_trust(checks in any_checks()) {
            let claim = OutcomeSummary { status: OutcomeKind::Resumed, reason: None, detail: String::new(), loss: None };
            prop_assert_eq!(Outcome::from_stored(claim, checks.clone()).is_some(), checks.prove().is_ok());
        }

        #[test]
        fn a_recovery_that_states_no_loss_has_five_passes_too(checks in any_checks()) {
            let recovered = Outcome::operator_recovered("", None, checks.clone());
            prop_assert_eq!(recovered.is_some(), checks.prove().is_ok());
        }
    }
}
