//! Follows one prompt from the paste to the transcript. Never calls tmux, the clock or the store.
//!
//! Text is pasted first and entered only once the input area is seen to hold it alone, so a key
//! that a person pressed in between can delay a message but never be submitted with it.

use std::time::{Duration, Instant};

use rig_runtime::Sending;

use crate::Reason;
use crate::recipient::Sight;

/// How long a screen may show a paste half drawn.
const DRAWING: Duration = Duration::from_secs(2);
/// How long the pane must be at rest after our text has been seen to leave it unsent.
const CLEARED: Duration = Duration::from_secs(3);
/// How long a slash command has to show its effect before anything follows it.
const COMMAND_EFFECT: Duration = Duration::from_millis(700);
/// How long an idle runtime may leave text in its input area after Enter.
const STUCK: Duration = Duration::from_secs(10);
/// How long the pane must be at rest before a prompt that left no trace is given up.
const VANISHED: Duration = Duration::from_secs(20);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Stage {
    /// Its handover is on record, and it could not be handed over.
    Unsent,
    Pasted,
    /// The input area is a person's now, and no key of ours may touch it.
    Unsubmitted,
    Entered,
    /// It has left the input area, and is back there only if a hook has blocked it.
    Taken,
    /// The runtime would not take it, so it was deleted from the input area.
    Erased,
}

/// What the pane shows, as far as it bears on our text.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum View {
    /// Idle, with an empty input area.
    AtRest,
    /// Busy, with an empty input area.
    Working,
    Dialog,
    /// Our text alone, and Enter is safe.
    Ours {
        is_busy: bool,
    },
    /// Any other text in the input area.
    Draft {
        is_busy: bool,
    },
    /// The screen names our slash command as unknown, or our prompt as blocked.
    Refused {
        is_still_there: bool,
    },
    Other,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Move {
    Wait,
    Enter,
    Erase,
    /// It surely did not arrive, and may be sent again.
    TakeBack,
    Typed,
    Fail(Reason),
}

#[derive(Debug)]
pub(crate) struct Flight {
    pub text: String,
    is_command: bool,
    pub stage: Stage,
    /// Whether the runtime has had it in its queue, from where a person's Esc brings it back.
    pub was_queued: bool,
    /// Whether the runtime was seen at work since.
    pub has_worked: bool,
    /// What stood for it in the input area, if it is long.
    label: Option<String>,
    /// The last view, and since when the pane has shown it.
    seen: (View, Instant),
}

impl Flight {
    pub(crate) fn new(text: String, is_command: bool, stage: Stage, now: Instant) -> Self {
        let (was_queued, has_worked, label) = Default::default();
        Self { text, is_command, stage, was_queued, has_worked, label, seen: (View::Other, now) }
    }

    pub(crate) fn view(&mut self, sending: &Sending, sight: &Sight) -> View {
        let is_busy = sight.is_busy;
        let is_draft = sight.obstacle == Some(Reason::Draft);
        self.has_worked |= is_busy;
        let label = sending.paste_label(&sight.screen);
        if self.stage == Stage::Pasted {
            self.label.clone_from(&label);
        }
        // Once it has left the input area, a label there may be a person's own paste.
        let may_be_ours = self.stage != Stage::Taken || (!self.was_queued && label == self.label);
        let is_ours = is_draft && may_be_ours && sending.shows_only(&sight.screen, &self.text);
        let was_tried = matches!(self.stage, Stage::Entered | Stage::Erased);
        if self.is_command && was_tried && sending.refuses(&sight.screen, &self.text) {
            View::Refused { is_still_there: is_ours }
        } else if matches!(self.stage, Stage::Entered | Stage::Taken)
            && sight.is_at_rest()
            && sending.was_blocked(&sight.screen, &self.text)
        {
            View::Refused { is_still_there: false }
        } else if is_ours && is_busy && !sending.queues_while_busy {
            View::Other
        } else if is_ours {
            View::Ours { is_busy }
        } else if is_draft {
            View::Draft { is_busy }
        } else if sight.is_at_rest() {
            View::AtRest
        } else {
            match sight.obstacle {
                None => View::Working,
                Some(Reason::Dialog) => View::Dialog,
                Some(_) => View::Other,
            }
        }
    }

    pub(crate) fn next(&mut self, view: View, now: Instant) -> Move {
        if self.seen.0 != view {
            self.seen = (view, now);
        }
        let lasted = now - self.seen.1;
        let (stage, step) = match (self.stage, view) {
            (Stage::Unsent, _) => (self.stage, Move::TakeBack),
            (Stage::Pasted, View::Ours { .. }) => (Stage::Entered, Move::Enter),
            (Stage::Pasted, View::Draft { .. }) if lasted > DRAWING => {
                (Stage::Unsubmitted, Move::Wait)
            }
            (Stage::Pasted, View::AtRest) if lasted > VANISHED => (self.stage, self.gone_unsent()),
            (Stage::Unsubmitted, View::AtRest) if lasted > CLEARED => {
                (self.stage, self.gone_unsent())
            }
            (Stage::Entered, View::Refused { is_still_there: true }) => {
                (Stage::Erased, Move::Erase)
            }
            (Stage::Entered | Stage::Taken, View::Refused { .. }) => {
                // A notice of an earlier try may be on the screen until this one is drawn.
                let is_sure = self.is_command || lasted > DRAWING;
                (self.stage, if is_sure { Move::Fail(Reason::Rejected) } else { Move::Wait })
            }
            (Stage::Taken, View::Ours { is_busy: false }) if lasted > DRAWING => {
                (Stage::Erased, Move::Erase)
            }
            (Stage::Entered, View::Ours { is_busy: false }) if lasted > STUCK => {
                (Stage::Erased, Move::Erase)
            }
            (Stage::Entered, View::Ours { .. }) => (self.stage, Move::Wait),
            (Stage::Entered, _) if self.is_command => {
                (self.stage, if lasted > COMMAND_EFFECT { Move::Typed } else { Move::Wait })
            }
            // The Enter may have gone to the dialog, leaving our text behind it.
            (Stage::Entered, View::Dialog) => (Stage::Pasted, Move::Wait),
            (Stage::Entered, View::AtRest | View::Working) => (Stage::Taken, Move::Wait),
            // Esc puts a queued prompt back in the input area.
            (Stage::Entered | Stage::Taken, View::Draft { is_busy: false }) if lasted > STUCK => {
                (Stage::Unsubmitted, Move::Wait)
            }
            (Stage::Taken, View::AtRest) if lasted > VANISHED => {
                (self.stage, Move::Fail(Reason::NotRecorded))
            }
            (Stage::Erased, View::Refused { is_still_there: false }) => {
                (self.stage, Move::Fail(Reason::Rejected))
            }
            (Stage::Erased, _) if lasted > CLEARED => (self.stage, Move::Fail(Reason::Rejected)),
            _ => (self.stage, Move::Wait),
        };
        if stage != self.stage {
            (self.stage, self.seen.1) = (stage, now);
        }
        step
    }

    /// Whether the pane has shown no input area for longer than it takes to draw one.
    pub(crate) fn is_out_of_sight(&self, now: Instant) -> bool {
        self.seen.0 == View::Other && now - self.seen.1 > CLEARED
    }

    /// A person may have entered it, and only a prompt would have left a trace of that.
    fn gone_unsent(&self) -> Move {
        if self.is_command { Move::Fail(Reason::Interrupted) } else { Move::TakeBack }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const OURS: View = View::Ours { is_busy: false };
    const DRAFT: View = View::Draft { is_busy: false };

    /// The moves, but for waits, when each view is shown for so many seconds.
    fn moves(is_command: bool, views: &[(View, u64)]) -> Vec<Move> {
        let mut now = Instant::now();
        let mut flight = Flight::new(String::new(), is_command, Stage::Pasted, now);
        let mut moves = Vec::new();
        for view in views.iter().flat_map(|&(view, seconds)| (0..seconds).map(move |_| view)) {
            now += Duration::from_secs(1);
            moves.push(flight.next(view, now));
        }
        moves.retain(|step| *step != Move::Wait);
        moves.dedup();
        moves
    }

    #[test]
    fn text_that_a_person_has_touched_is_never_entered_and_goes_again_once_cleared() {
        assert_eq!(moves(false, &[(DRAFT, 5), (OURS, 60), (View::AtRest, 5)]), [Move::TakeBack]);
        let unsure = Move::Fail(Reason::Interrupted);
        assert_eq!(moves(true, &[(DRAFT, 5), (View::AtRest, 5)]), [unsure]);
    }

    #[test]
    fn what_was_entered_is_never_sent_again_while_the_runtime_may_have_it() {
        assert_eq!(
            moves(false, &[(OURS, 1), (View::Other, 600), (View::AtRest, 15)]),
            [Move::Enter]
        );
        let lost = Move::Fail(Reason::NotRecorded);
        assert_eq!(moves(false, &[(OURS, 1), (View::AtRest, 30)]), [Move::Enter, lost]);
    }

    #[test]
    fn text_that_a_hook_hands_back_is_removed_once_the_runtime_is_idle() {
        let blocked = [(OURS, 1), (View::Working, 1), (View::Ours { is_busy: true }, 60)];
        assert_eq!(moves(false, &blocked), [Move::Enter]);
        assert_eq!(
            moves(false, &[&blocked[..], &[(OURS, 4), (View::AtRest, 5)]].concat()),
            [Move::Enter, Move::Erase, Move::Fail(Reason::Rejected)]
        );
    }

    #[test]
    fn a_persons_own_paste_is_not_taken_for_text_that_was_handed_back() {
        let sending = rig_runtime::named("claude-code").unwrap().agent().unwrap().sending();
        let showing = |number: u8| {
            let screen = format!("────────\n❯\u{a0}[Pasted text #{number} +4 lines]\n────────");
            let screen = rig_host::Screen::parse(&screen, None);
            Sight { screen, obstacle: Some(Reason::Draft), ..Sight::default() }
        };
        let mut flight = Flight::new("long".into(), false, Stage::Pasted, Instant::now());
        assert_eq!(flight.view(sending, &showing(1)), OURS);
        flight.stage = Stage::Taken;
        assert_eq!([1, 2].map(|it| flight.view(sending, &showing(it))), [OURS, DRAFT]);
        flight.was_queued = true;
        assert_eq!(flight.view(sending, &showing(1)), DRAFT);
    }

    #[test]
    fn text_that_a_dialog_covered_is_entered_once_the_dialog_has_gone() {
        let mut flight = Flight::new(String::new(), false, Stage::Pasted, Instant::now());
        let moves = [OURS, View::Dialog, OURS].map(|view| flight.next(view, Instant::now()));
        assert_eq!(moves, [Move::Enter, Move::Wait, Move::Enter]);
    }

    #[test]
    fn text_that_the_runtime_will_not_take_is_removed_and_reported() {
        let refused = Move::Fail(Reason::Rejected);
        assert_eq!(
            moves(false, &[(OURS, 13), (View::AtRest, 5)]),
            [Move::Enter, Move::Erase, refused]
        );
    }
}
