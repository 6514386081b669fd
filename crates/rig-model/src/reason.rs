//! Why a seat has the outcome that it has.

use std::borrow::Cow;
use std::fmt;

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::{Deserialize, Serialize};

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
    /// Why a person must decide: resuming would lose history, or need a guess.
    pub enum DecisionReason {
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
    pub enum FailureReason {
        FolderMissing = "folder_missing",
        ProgramMissing = "program_missing",
        RuntimeExited = "runtime_exited",
        /// The runtime ended at its start because it could not reach its service.
        Offline = "offline",
        LaunchRefused = "launch_refused",
        LaunchError = "launch_error",
    }
}

crate::words! {
    /// The first check that kept `reconcile` from upgrading an outcome. The words are OpenRig's.
    pub enum FailedCheck {
        History = "history_unverified",
        Pane = "tmux_session_missing",
        Process = "fg_process_not_runtime",
        Identity = "resume_token_not_used",
        Ready = "pane_not_usable",
    }
}

/// The reason of any outcome. It is stored and shown as one word.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
pub enum OutcomeReason {
    Fresh(FreshReason),
    Decision(DecisionReason),
    Dialog(Dialog),
    /// The seat needs attention because a check could not be made, and shows no dialog.
    Unverified,
    Failure(FailureReason),
    /// Only in the record of a reconciliation.
    NotUpgraded(FailedCheck),
    /// A word that another version of `rig` stored.
    Unrecognized(String),
}

impl OutcomeReason {
    pub fn as_str(&self) -> &str {
        match self {
            Self::Fresh(reason) => reason.as_str(),
            Self::Decision(reason) => reason.as_str(),
            Self::Dialog(dialog) => dialog.as_str(),
            Self::Unverified => "unverified",
            Self::Failure(reason) => reason.as_str(),
            Self::NotUpgraded(check) => check.as_str(),
            Self::Unrecognized(word) => word,
        }
    }
}

impl From<String> for OutcomeReason {
    fn from(word: String) -> Self {
        if word == Self::Unverified.as_str() {
            return Self::Unverified;
        }
        word.parse()
            .map(Self::Fresh)
            .or_else(|_| word.parse().map(Self::Decision))
            .or_else(|_| word.parse().map(Self::Dialog))
            .or_else(|_| word.parse().map(Self::Failure))
            .or_else(|_| word.parse().map(Self::NotUpgraded))
            .unwrap_or(Self::Unrecognized(word))
    }
}

impl From<OutcomeReason> for String {
    fn from(reason: OutcomeReason) -> Self {
        reason.as_str().to_owned()
    }
}

/// Any string, since later versions may add words.
impl JsonSchema for OutcomeReason {
    fn schema_name() -> Cow<'static, str> {
        String::schema_name()
    }

    fn inline_schema() -> bool {
        true
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        String::json_schema(generator)
    }
}

impl fmt::Display for OutcomeReason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_reason_is_stored_as_its_word_and_read_back() {
        let mut all = vec![OutcomeReason::Unverified, OutcomeReason::Unrecognized("new".into())];
        all.extend(FreshReason::ALL.iter().copied().map(OutcomeReason::Fresh));
        all.extend(DecisionReason::ALL.iter().copied().map(OutcomeReason::Decision));
        all.extend(Dialog::ALL.iter().copied().map(OutcomeReason::Dialog));
        all.extend(FailureReason::ALL.iter().copied().map(OutcomeReason::Failure));
        all.extend(FailedCheck::ALL.iter().copied().map(OutcomeReason::NotUpgraded));
        for reason in all {
            let stored = serde_json::to_value(&reason).unwrap();
            assert_eq!(stored, reason.as_str());
            assert_eq!(serde_json::from_value::<OutcomeReason>(stored).unwrap(), reason);
        }
    }
}
