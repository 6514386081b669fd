//! What an attempt found for one seat.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Checks, Loss, Proof};

crate::words! {
    /// The word for an outcome.
    pub enum Status {
        Resumed = "resumed",
        Fresh = "fresh",
        AwaitingDecision = "awaiting-decision",
        AttentionRequired = "attention_required",
        Failed = "failed",
        OperatorRecovered = "operator_recovered",
    }
}

impl Status {
    pub fn needs_a_person(self) -> bool {
        matches!(self, Self::AwaitingDecision | Self::AttentionRequired | Self::Failed)
    }
}

crate::words! {
    /// Why a seat starts a new conversation.
    pub enum FreshReason {
        FirstLaunch = "first_launch",
        Policy = "policy",
        Requested = "requested",
        NeverUsed = "never_used",
        Terminal = "terminal",
    }
}

crate::words! {
    /// What resuming would lose or guess.
    pub enum Dilemma {
        HistoryMissing = "history_missing",
        HistoryDamaged = "history_damaged",
        OccupantAmbiguous = "occupant_ambiguous",
        ConversationInUse = "conversation_in_use",
        RuntimeChanged = "runtime_changed",
    }
}

crate::words! {
    /// A question on a runtime's screen that only a person may answer.
    pub enum Dialog {
        Trust = "trust_dialog",
        Login = "login_dialog",
        Update = "update_dialog",
        Picker = "picker_dialog",
        Permission = "permission_dialog",
        Settings = "settings_dialog",
        Hooks = "hooks_dialog",
        Folder = "folder_dialog",
        Archived = "archived_dialog",
        InUse = "in_use_dialog",
        Other = "other_dialog",
    }
}

crate::words! {
    /// Why a launch did not give a running seat.
    pub enum Fault {
        FolderMissing = "folder_missing",
        ProgramMissing = "program_missing",
        RuntimeExited = "runtime_exited",
        LaunchRefused = "launch_refused",
        LaunchError = "launch_error",
    }
}

/// The reason for `attention_required` when there is no dialog to name.
pub const UNVERIFIED: &str = "unverified";

/// A seat's outcome with its evidence. The fields are private, and there is no `Deserialize`, so
/// that the word `resumed` can only come from a [`Proof`].
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Outcome {
    standing: Standing,
    checks: Checks,
}

/// An outcome as it is stored and shown.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Standing {
    pub status: Status,
    /// An open set of words; null for `resumed`.
    pub reason: Option<String>,
    pub detail: String,
    pub loss: Option<Loss>,
}

impl Standing {
    pub fn is_dialog(&self) -> bool {
        self.reason.as_deref().is_some_and(|reason| reason.parse::<Dialog>().is_ok())
    }
}

impl Outcome {
    fn new(
        status: Status,
        reason: Option<&str>,
        detail: impl Into<String>,
        checks: Checks,
    ) -> Self {
        let standing = Standing {
            status,
            reason: reason.map(str::to_owned),
            detail: detail.into(),
            loss: None,
        };
        Self { standing, checks }
    }

    pub fn resumed(proof: Proof, detail: impl Into<String>) -> Self {
        Self::new(Status::Resumed, None, detail, proof.into())
    }

    pub fn fresh(because: FreshReason, detail: impl Into<String>, checks: Checks) -> Self {
        Self::new(Status::Fresh, Some(because.as_str()), detail, checks)
    }

    pub fn awaiting_decision(
        dilemma: Dilemma,
        detail: impl Into<String>,
        loss: Option<Loss>,
        checks: Checks,
    ) -> Self {
        Self::new(Status::AwaitingDecision, Some(dilemma.as_str()), detail, checks).with_loss(loss)
    }

    pub fn at_dialog(dialog: Dialog, detail: impl Into<String>, checks: Checks) -> Self {
        Self::new(Status::AttentionRequired, Some(dialog.as_str()), detail, checks)
    }

    pub fn unverified(detail: impl Into<String>, checks: Checks) -> Self {
        Self::new(Status::AttentionRequired, Some(UNVERIFIED), detail, checks)
    }

    pub fn failed(fault: Fault, detail: impl Into<String>, checks: Checks) -> Self {
        Self::new(Status::Failed, Some(fault.as_str()), detail, checks)
    }

    /// `None` unless checks 2 to 5 passed, and either check 1 did or the loss is stated.
    pub fn operator_recovered(
        detail: impl Into<String>,
        loss: Option<Loss>,
        checks: Checks,
    ) -> Option<Self> {
        (checks.live_checks_passed() && (checks.history.is_passed() || loss.is_some()))
            .then(|| Self::new(Status::OperatorRecovered, None, detail, checks).with_loss(loss))
    }

    /// A stored outcome, unless its checks do not bear out its word.
    pub fn recall(standing: Standing, checks: Checks) -> Option<Self> {
        match standing.status {
            Status::Resumed => Some(Self::resumed(checks.prove().ok()?, standing.detail)),
            Status::OperatorRecovered => {
                Self::operator_recovered(standing.detail, standing.loss, checks)
            }
            _ => Some(Self { standing, checks }),
        }
    }

    fn with_loss(mut self, loss: Option<Loss>) -> Self {
        self.standing.loss = loss;
        self
    }

    pub fn add_detail(&mut self, more: &str) {
        self.standing.detail += more;
    }

    pub fn status(&self) -> Status {
        self.standing.status
    }

    pub fn standing(&self) -> &Standing {
        &self.standing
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
            let passes = checks.named().iter().filter(|(_, check)| check.result == CheckResult::Passed).count();
            prop_assert_eq!(checks.prove().is_ok(), passes == 5);
        }

        #[test]
        fn a_stored_word_is_not_taken_on_trust(checks in any_checks()) {
            let claim = Standing { status: Status::Resumed, reason: None, detail: String::new(), loss: None };
            prop_assert_eq!(Outcome::recall(claim, checks.clone()).is_some(), checks.prove().is_ok());
        }

        #[test]
        fn a_recovery_that_states_no_loss_has_five_passes_too(checks in any_checks()) {
            let recovered = Outcome::operator_recovered("", None, checks.clone());
            prop_assert_eq!(recovered.is_some(), checks.prove().is_ok());
        }
    }
}
