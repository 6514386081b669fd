//! Notices turns that the runtime finished and did not write, as on a full disk. Does no I/O.
//!
//! Each runtime calls its stop hook before it writes a turn's last record. So a call after which
//! the transcript stands still, or gains a turn's opening and no reply, is a turn that exists only
//! in the runtime's memory.

use std::time::{Duration, Instant};

use rig_model::Tally;

/// How long an idle runtime may take to write.
pub(crate) const WRITING_GRACE: Duration = Duration::from_secs(2);

#[derive(Debug, Default)]
pub(crate) struct Unwritten {
    /// The transcript's records and prompts at the last look.
    seen: Option<(usize, usize)>,
    /// Its replies when it was last seen between turns.
    replies_at_rest: usize,
    /// The calls that it has yet to account for, and since when it has stood still.
    waiting: Option<(usize, Instant)>,
    /// When the newest turn last grew, for as long as it has had no call.
    uncalled: Option<Instant>,
}

impl Unwritten {
    /// `calls` must be counted after `tally` was read. Gives how many turns are newly overdue.
    pub(crate) fn see(
        &mut self,
        tally: &Tally,
        calls: usize,
        is_idle: bool,
        now: Instant,
    ) -> usize {
        let (records, prompts) = self
            .seen
            .replace((tally.records, tally.prompts))
            .unwrap_or((tally.records, tally.prompts));
        let replies = tally.messages.saturating_sub(tally.prompts);
        if !tally.turn_is_open {
            self.replies_at_rest = replies;
        }
        if tally.records != records {
            let calls = calls + self.waiting.take().map_or(0, |(earlier, _)| earlier);
            let is_uncalled = self.uncalled.is_some() || tally.prompts > prompts;
            self.uncalled = (is_uncalled && calls == 0).then_some(now);
            let lacks_reply = tally.turn_is_open && replies == self.replies_at_rest;
            self.waiting = (calls > 0 && lacks_reply).then_some((calls, now));
        } else if calls > 0 {
            // Another version may write the whole turn ahead of its call.
            let is_written = self
                .uncalled
                .take()
                .is_some_and(|at| now - at <= WRITING_GRACE && !tally.turn_is_open);
            if !is_written {
                self.waiting.get_or_insert((0, now)).0 += calls;
            }
        }
        // Only an open turn can still be held up by a slow hook.
        let is_over = is_idle || !tally.turn_is_open;
        let overdue = self.waiting.take_if(|(_, since)| is_over && now - *since >= WRITING_GRACE);
        overdue.map_or(0, |(turns, _)| turns)
    }

    pub(crate) fn is_waiting(&self) -> bool {
        self.waiting.is_some()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The turns reported, when each second shows these messages, hook calls and idleness.
    fn reported(seconds: &[(usize, usize, bool)]) -> usize {
        let (mut unwritten, start) = (Unwritten::default(), Instant::now());
        let look = |(second, &(messages, calls, is_idle)): (u64, &(usize, usize, bool))| {
            let tally = Tally {
                messages,
                records: messages,
                prompts: messages.div_ceil(2),
                turn_is_open: messages % 2 == 1,
                ..Tally::default()
            };
            unwritten.see(&tally, calls, is_idle, start + Duration::from_secs(second))
        };
        let last = seconds.last().map(|it| (it.0, 0, true));
        (0..)
            .zip([(0, 0, true)].iter().chain(seconds).chain(last.iter().cycle().take(5)))
            .map(look)
            .sum()
    }

    #[test]
    fn a_written_turn_is_no_alarm_in_any_order() {
        assert_eq!(reported(&[(2, 1, true)]), 0);
        assert_eq!(reported(&[(1, 0, false), (1, 1, true), (2, 0, true)]), 0);
        assert_eq!(reported(&[(1, 0, false), (2, 0, false), (2, 1, true)]), 0);
        let slow_hook = [(1, 0, false), (1, 1, false), (1, 0, false), (1, 0, false), (2, 0, true)];
        assert_eq!(reported(&slow_hook), 0);
        assert_eq!(reported(&[(1, 1, true), (2, 0, true)]), 0);
        let next_prompt_is_taken_back = [(1, 0, false), (1, 1, false), (3, 0, true)];
        assert_eq!(reported(&next_prompt_is_taken_back), 0);
    }

    #[test]
    fn a_turn_of_which_only_the_opening_was_written_is_reported_in_any_order() {
        assert_eq!(reported(&[(2, 1, true), (3, 0, false), (3, 1, true)]), 1);
        assert_eq!(reported(&[(2, 1, true), (3, 1, true)]), 1);
        assert_eq!(reported(&[(2, 1, true), (2, 1, true), (3, 0, true)]), 1);
    }

    #[test]
    fn a_turn_that_left_no_record_is_reported_while_the_next_one_runs() {
        let (mut unwritten, start, closed) =
            (Unwritten::default(), Instant::now(), Tally::default());
        assert_eq!(unwritten.see(&closed, 1, false, start), 0);
        assert_eq!(unwritten.see(&closed, 0, false, start + WRITING_GRACE), 1);
    }

    #[test]
    fn each_turn_that_leaves_no_record_is_reported_once() {
        assert_eq!(reported(&[(2, 1, true), (2, 1, true)]), 1);
        assert_eq!(reported(&[(1, 0, false), (1, 1, true), (1, 1, true)]), 2);
    }
}
