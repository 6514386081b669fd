//! Notices a rewind that the runtime does not write to its transcript. Does no I/O.
//!
//! The rewind dialog opens only over an empty prompt. If it is closed with a rewind, the prompt
//! that the person went back to is left in the input area; if it is canceled, nothing is.

use std::time::{Duration, Instant};

use rig_runtime::{Activity, Input};

/// How long the screen may take to show the restored prompt.
const REDRAW_TIME: Duration = Duration::from_secs(1);

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum RewindWatch {
    #[default]
    NoDialog,
    DialogOpen,
    /// Until the screen shows otherwise it counts as a rewind, in case a crash comes first.
    DialogClosed(Instant),
}

impl RewindWatch {
    /// Returns whether the dialog has just closed.
    pub(super) fn note_activity(&mut self, activity: Activity) -> bool {
        let has_closed = *self == Self::DialogOpen && activity == Activity::Idle;
        match activity {
            Activity::Busy => *self = Self::NoDialog,
            _ if has_closed => *self = Self::DialogClosed(Instant::now()),
            _ => {}
        }
        has_closed
    }

    pub(super) fn is_undecided(&self) -> bool {
        matches!(self, Self::DialogClosed(_))
    }

    /// How long until the screen can be trusted to show the outcome. `None` if none is awaited.
    pub(super) fn time_to_decide(&self) -> Option<Duration> {
        let Self::DialogClosed(at) = self else { return None };
        Some(REDRAW_TIME.saturating_sub(at.elapsed()))
    }

    /// Returns whether the dialog has proved to be canceled.
    pub(super) fn note_screen(&mut self, shows_dialog: bool, input: Input) -> bool {
        let is_drawn = |closed: Instant| closed.elapsed() >= REDRAW_TIME;
        match *self {
            Self::NoDialog if shows_dialog => *self = Self::DialogOpen,
            Self::DialogClosed(at) if input == Input::Draft || is_drawn(at) => {
                *self = if shows_dialog { Self::DialogOpen } else { Self::NoDialog };
                return input == Input::Empty || shows_dialog;
            }
            _ => {}
        }
        false
    }
}
