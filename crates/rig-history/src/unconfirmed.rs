//! Turns that the launcher saw a runtime take and that the vault does not have yet, and what is
//! lost if they never arrive.

use rig_model::{ConversationTotals, LastEntry, UnixMillis};
use serde::{Deserialize, Serialize};

use crate::baseline::HistoryBaseline;
use crate::conversation::Conversation;
use crate::error::{HistoryError, Result};
use crate::seen_live::MissingTurns;

/// The evidence of one conversation's newest turns. It is stored in a seat's turn log.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct UnconfirmedTurns {
    /// When each turn began, by the runtime's own report.
    pub began: Vec<UnixMillis>,
    /// When the stop hook was called for each turn whose beginning was not reported. The runtime
    /// closes a turn after that call.
    pub finished: Vec<UnixMillis>,
    /// The time of the newest record that was seen in the runtime's file.
    pub written_up_to: Option<UnixMillis>,
    /// The newest turn is over, so the transcript should not end in a prompt or a call.
    pub is_reply_due: bool,
    /// Esc may have ended that turn: it did not finish, and the runtime had time and room to write.
    pub may_be_interrupted: bool,
    /// The runtime's last write to its file did not get there whole.
    pub has_failed_write: bool,
    /// The last moment at which a full disk kept the runtime from reporting what it was doing.
    pub unseen_until: Option<UnixMillis>,
    /// The runtime let go of the conversation and removed its file.
    pub is_deleted: bool,
    /// The runtime went back to an earlier turn, and writes nothing of that until the next.
    pub is_rewound: bool,
}

impl UnconfirmedTurns {
    /// Esc before the first word of a reply takes the prompt back, and leaves it in the file.
    pub fn hides_rewind(&self, totals: &ConversationTotals) -> bool {
        let ends_in_prompt = totals.awaits_reply && totals.last_entry == LastEntry::Prompt;
        self.is_rewound || self.may_be_interrupted && ends_in_prompt
    }

    /// A turn does not count as missing once a newer record exists. The runtime either wrote the
    /// turn first or left a gap in the chain, which the history check finds.
    pub fn missing_turns(&self, totals: &ConversationTotals) -> MissingTurns {
        let is_later = |time: &&UnixMillis| totals.last_record_at.is_none_or(|last| last < **time);
        let lacks_only_closing = totals.turn_is_open && !totals.awaits_reply;
        let unopened = self.began.iter().filter(is_later).count();
        let unclosed = self.finished.iter().filter(is_later).count();
        // A runtime that is interrupted in a call writes a result for it.
        let is_excused = self.may_be_interrupted && totals.last_entry != LastEntry::Call;
        let unanswered = usize::from(self.is_reply_due && totals.awaits_reply && !is_excused);
        let mut moments = self.written_up_to.iter().chain(&self.unseen_until);
        MissingTurns {
            turns: unopened.max(unclosed.saturating_sub(lacks_only_closing.into())).max(unanswered),
            is_open_ended: self.has_failed_write || moments.any(|time| is_later(&time)),
        }
    }
}

impl Conversation {
    /// Notes in `baseline` what is lost for good, once the runtime has ended. Writes nothing.
    pub fn close_launch(
        &self,
        baseline: &mut HistoryBaseline,
        evidence: &UnconfirmedTurns,
    ) -> Result<()> {
        let mut totals = baseline.totals().clone();
        if evidence.is_rewound
            || evidence.may_be_interrupted
            || !evidence.missing_turns(&totals).is_none()
        {
            // The launcher may have died before it copied all that is in the files.
            totals = match self.readable_view(baseline) {
                Err(HistoryError::Missing(_)) => totals,
                view => view?.read()?.totals,
            };
        }
        baseline.note_lost(evidence.missing_turns(&totals));
        if evidence.is_deleted {
            baseline.note_deleted();
        }
        if evidence.hides_rewind(&totals) {
            baseline.observed.rewound_at = Some(totals.records);
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(times: &[i64]) -> Vec<UnixMillis> {
        times.iter().copied().map(UnixMillis).collect()
    }

    /// A transcript whose last record is from time 10.
    fn totals(turn_is_open: bool, awaits_reply: bool) -> ConversationTotals {
        ConversationTotals {
            turn_is_open,
            awaits_reply,
            last_record_at: Some(UnixMillis(10)),
            ..ConversationTotals::default()
        }
    }

    #[test]
    fn each_turn_that_began_after_the_last_record_is_lost() {
        let evidence =
            UnconfirmedTurns { began: at(&[5, 10, 11, 20]), ..UnconfirmedTurns::default() };
        assert_eq!(evidence.missing_turns(&totals(false, false)).turns, 2);
        assert_eq!(evidence.missing_turns(&ConversationTotals::default()).turns, 4);
    }

    #[test]
    fn a_turn_without_its_reply_is_lost_only_if_it_had_ended() {
        let cut_off = UnconfirmedTurns { began: at(&[9]), ..UnconfirmedTurns::default() };
        assert!(cut_off.missing_turns(&totals(true, true)).is_none());
        let ended = UnconfirmedTurns { is_reply_due: true, ..cut_off };
        assert_eq!(ended.missing_turns(&totals(true, true)).turns, 1);
        assert!(ended.missing_turns(&totals(true, false)).is_none());

        let interrupted = UnconfirmedTurns { may_be_interrupted: true, ..ended };
        let judged = [LastEntry::Prompt, LastEntry::Call, LastEntry::Other].map(|last_entry| {
            let totals = ConversationTotals { last_entry, ..totals(true, true) };
            (interrupted.missing_turns(&totals).turns, interrupted.hides_rewind(&totals))
        });
        assert_eq!(judged, [(0, true), (1, false), (0, false)]);
    }

    #[test]
    fn a_finished_turn_needs_its_reply_and_not_its_closing_record() {
        let evidence = UnconfirmedTurns { finished: at(&[11]), ..UnconfirmedTurns::default() };
        assert!(evidence.missing_turns(&totals(true, false)).is_none());
        assert_eq!(evidence.missing_turns(&totals(true, true)).turns, 1);
        assert_eq!(evidence.missing_turns(&totals(false, false)).turns, 1);
    }

    #[test]
    fn a_stretch_that_was_not_seen_is_open_ended_until_a_later_record() {
        let unseen = |time| UnconfirmedTurns {
            unseen_until: Some(UnixMillis(time)),
            ..UnconfirmedTurns::default()
        };
        assert!(unseen(11).missing_turns(&totals(false, false)).is_open_ended);
        assert!(unseen(9).missing_turns(&totals(false, false)).is_none());
    }
}
