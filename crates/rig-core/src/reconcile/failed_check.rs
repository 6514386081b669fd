//! Why a seat's outcome is not upgraded.

use rig_model::CheckResult;
use rig_probe::{LiveCheck, ProbeResult};

/// The first check that does not hold.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum FailedCheck {
    History,
    Live(LiveCheck),
}

impl FailedCheck {
    /// Among checks 2 to 5.
    pub(super) fn of(probe: &ProbeResult) -> Option<Self> {
        let is_terminal = probe.identity.result == CheckResult::NotApplicable;
        let check = match probe.first_unpassed()? {
            check @ (LiveCheck::Pane | LiveCheck::Process) => check,
            LiveCheck::Identity if probe.dialog.is_none() || probe.token.is_some() => {
                LiveCheck::Identity
            }
            _ if is_terminal => return None,
            // A dialog that keeps the runtime from showing its conversation is the real obstacle.
            LiveCheck::Identity | LiveCheck::Ready => LiveCheck::Ready,
        };
        Some(Self::Live(check))
    }

    /// The reason in a report, in OpenRig's words.
    pub(super) fn reason(self) -> &'static str {
        match self {
            Self::History => "history_unverified",
            Self::Live(LiveCheck::Pane) => "tmux_session_missing",
            Self::Live(LiveCheck::Process) => "fg_process_not_runtime",
            Self::Live(LiveCheck::Identity) => "resume_token_not_used",
            Self::Live(LiveCheck::Ready) => "pane_not_usable",
        }
    }
}
