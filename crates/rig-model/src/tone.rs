//! One colour for each kind of news, the same in every command and in the dashboard.

use crate::{BoundaryState, CheckResult, OutcomeKind, RigResult, SeatState};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Tone {
    Plain,
    Strong,
    Quiet,
    Good,
    Notable,
    Warning,
    Bad,
}

impl OutcomeKind {
    pub fn tone(self) -> Tone {
        match self {
            Self::Resumed | Self::OperatorRecovered => Tone::Good,
            Self::Fresh => Tone::Notable,
            Self::AwaitingDecision | Self::AttentionRequired => Tone::Warning,
            Self::Failed => Tone::Bad,
        }
    }
}

impl RigResult {
    pub fn tone(self) -> Tone {
        match self {
            Self::FullyRestored => Tone::Good,
            Self::PartiallyRestored => Tone::Warning,
            Self::Failed => Tone::Bad,
        }
    }
}

impl SeatState {
    pub fn tone(self) -> Tone {
        match self {
            Self::Idle => Tone::Good,
            Self::Starting | Self::Busy => Tone::Notable,
            Self::NeedsInput | Self::Unknown => Tone::Warning,
            Self::Exited => Tone::Bad,
            Self::Stopped => Tone::Quiet,
        }
    }
}

impl CheckResult {
    pub fn tone(self) -> Tone {
        match self {
            Self::Passed => Tone::Good,
            Self::Failed => Tone::Bad,
            Self::Unknown => Tone::Warning,
            Self::NotApplicable => Tone::Quiet,
        }
    }
}

impl BoundaryState {
    pub fn tone(self) -> Tone {
        match self {
            Self::Restored | Self::Unchanged => Tone::Good,
            Self::Changed => Tone::Warning,
            Self::NotRestored => Tone::Notable,
            Self::Unknown => Tone::Quiet,
        }
    }
}
