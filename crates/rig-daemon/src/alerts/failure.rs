//! Why an alert was not sent, and whether that is a reason ever to give up on it.

use std::time::Duration;

pub(super) struct SendFailure {
    pub problem: String,
    pub kind: FailureKind,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum FailureKind {
    /// This alert was turned down, or cannot be sent as the channel is set up.
    Refused,
    /// The channel takes no alert now, as without a network. A server may say for how long.
    Unavailable { retry_after: Option<Duration> },
}

impl SendFailure {
    pub(super) fn refused(problem: impl ToString) -> Self {
        Self { problem: problem.to_string(), kind: FailureKind::Refused }
    }

    pub(super) fn unavailable(problem: impl ToString) -> Self {
        Self { problem: problem.to_string(), kind: FailureKind::Unavailable { retry_after: None } }
    }
}
