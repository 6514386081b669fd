//! One colour for each kind of news, the same in every command.

use rig_model::{BoundaryState, CheckResult, RigResult, SeatState, Status};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Tone {
    Plain,
    Strong,
    Quiet,
    Good,
    Notable,
    Warning,
    Bad,
}

/// A word that has a colour of its own.
pub(crate) trait Toned: std::fmt::Display {
    fn tone(&self) -> Tone;
}

impl Toned for Status {
    fn tone(&self) -> Tone {
        match self {
            Self::Resumed | Self::OperatorRecovered => Tone::Good,
            Self::Fresh => Tone::Notable,
            Self::AwaitingDecision | Self::AttentionRequired => Tone::Warning,
            Self::Failed => Tone::Bad,
        }
    }
}

impl Toned for RigResult {
    fn tone(&self) -> Tone {
        match self {
            Self::FullyRestored => Tone::Good,
            Self::PartiallyRestored => Tone::Warning,
            Self::Failed => Tone::Bad,
        }
    }
}

impl Toned for SeatState {
    fn tone(&self) -> Tone {
        match self {
            Self::Idle => Tone::Good,
            Self::Starting | Self::Busy => Tone::Notable,
            Self::NeedsInput | Self::Unknown => Tone::Warning,
            Self::Exited => Tone::Bad,
            Self::Stopped => Tone::Quiet,
        }
    }
}

impl Toned for CheckResult {
    fn tone(&self) -> Tone {
        match self {
            Self::Passed => Tone::Good,
            Self::Failed => Tone::Bad,
            Self::Unknown => Tone::Warning,
            Self::NotApplicable => Tone::Quiet,
        }
    }
}

impl Toned for BoundaryState {
    fn tone(&self) -> Tone {
        match self {
            Self::Restored | Self::Unchanged => Tone::Good,
            Self::Changed => Tone::Warning,
            Self::NotRestored => Tone::Notable,
            Self::Unknown => Tone::Quiet,
        }
    }
}
