//! What a seat's runtime was seen to do and the vault has yet to show, and what is lost if it
//! never does.

use rig_model::{LastEntry, Tally, UnixMillis};
use serde::{Deserialize, Serialize};

use crate::{Baseline, Conversation, HistoryError, Result};

/// The evidence of one conversation's newest turns. It is stored in a seat's turn log.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Unconfirmed {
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
    /// The last moment at which the runtime had no room to say what it was doing.
    pub unseen_until: Option<UnixMillis>,
    /// The runtime let go of the conversation and removed its file.
    pub is_deleted: bool,
    /// The runtime went back to an earlier turn, and writes nothing of that until the next.
    pub is_rewound: bool,
}

/// What the evidence calls for and a conversation lacks.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Shortfall {
    pub turns: usize,
    /// Whether there is a stretch in which more may have been lost.
    pub is_open_ended: bool,
}

impl Shortfall {
    pub fn is_none(&self) -> bool {
        *self == Self::default()
    }
}

impl Unconfirmed {
    /// Esc before the first word of a reply takes the prompt back, and leaves it in the file.
    pub fn hides_rewind(&self, tally: &Tally) -> bool {
        let ends_in_prompt = tally.awaits_reply && tally.last_entry == LastEntry::Prompt;
        self.is_rewound || self.may_be_interrupted && ends_in_prompt
    }

    /// A record that is newer than a lost turn accounts for it here, since the runtime either
    /// wrote the turn first or left a gap in the chain, which the history check finds.
    pub fn shortfall(&self, tally: &Tally) -> Shortfall {
        let is_later = |time: &&UnixMillis| tally.last_record_at.is_none_or(|last| last < **time);
        let lacks_only_closing = tally.turn_is_open && !tally.awaits_reply;
        let unopened = self.began.iter().filter(is_later).count();
        let unclosed = self.finished.iter().filter(is_later).count();
        // A runtime that is interrupted in a call writes a result for it.
        let is_excused = self.may_be_interrupted && tally.last_entry != LastEntry::Call;
        let unanswered = usize::from(self.is_reply_due && tally.awaits_reply && !is_excused);
        let mut moments = self.written_up_to.iter().chain(&self.unseen_until);
        Shortfall {
            turns: unopened.max(unclosed.saturating_sub(lacks_only_closing.into())).max(unanswered),
            is_open_ended: self.has_failed_write || moments.any(|time| is_later(&time)),
        }
    }
}

impl Conversation {
    /// Enters in `baseline` what is lost for good, once the runtime has ended. Writes nothing.
    pub fn close_launch(&self, baseline: &mut Baseline, evidence: &Unconfirmed) -> Result<()> {
        let mut tally = baseline.tally().clone();
        if evidence.is_rewound
            || evidence.may_be_interrupted
            || !evidence.shortfall(&tally).is_none()
        {
            // The files may have more than the launcher lived to copy.
            tally = match self.readable_lineage(baseline) {
                Err(HistoryError::Missing(_)) => tally,
                lineage => lineage?.read()?.tally,
            };
        }
        baseline.note_lost(evidence.shortfall(&tally));
        if evidence.is_deleted {
            baseline.note_deleted();
        }
        if evidence.hides_rewind(&tally) {
            baseline.witnessed.rewound_at = Some(tally.records);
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
    fn tally(turn_is_open: bool, awaits_reply: bool) -> Tally {
        Tally {
            turn_is_open,
            awaits_reply,
            last_record_at: Some(UnixMillis(10)),
            ..Tally::default()
        }
    }

    #[test]
    fn each_turn_that_began_after_the_last_record_is_lost() {
        let evidence = Unconfirmed { began: at(&[5, 10, 11, 20]), ..Unconfirmed::default() };
        assert_eq!(evidence.shortfall(&tally(false, false)).turns, 2);
        assert_eq!(evidence.shortfall(&Tally::default()).turns, 4);
    }

    #[test]
    fn a_turn_without_its_reply_is_lost_only_if_it_had_ended() {
        let cut_off = Unconfirmed { began: at(&[9]), ..Unconfirmed::default() };
        assert!(cut_off.shortfall(&tally(true, true)).is_none());
        let ended = Unconfirmed { is_reply_due: true, ..cut_off };
        assert_eq!(ended.shortfall(&tally(true, true)).turns, 1);
        assert!(ended.shortfall(&tally(true, false)).is_none());

        let interrupted = Unconfirmed { may_be_interrupted: true, ..ended };
        let judged = [LastEntry::Prompt, LastEntry::Call, LastEntry::Other].map(|last_entry| {
            let tally = Tally { last_entry, ..tally(true, true) };
            (interrupted.shortfall(&tally).turns, interrupted.hides_rewind(&tally))
        });
        assert_eq!(judged, [(0, true), (1, false), (0, false)]);
    }

    #[test]
    fn a_finished_turn_needs_its_reply_and_not_its_closing_record() {
        let evidence = Unconfirmed { finished: at(&[11]), ..Unconfirmed::default() };
        assert!(evidence.shortfall(&tally(true, false)).is_none());
        assert_eq!(evidence.shortfall(&tally(true, true)).turns, 1);
        assert_eq!(evidence.shortfall(&tally(false, false)).turns, 1);
    }

    #[test]
    fn a_stretch_that_was_not_seen_is_open_ended_until_a_later_record() {
        let unseen =
            |time| Unconfirmed { unseen_until: Some(UnixMillis(time)), ..Unconfirmed::default() };
        assert!(unseen(11).shortfall(&tally(false, false)).is_open_ended);
        assert!(unseen(9).shortfall(&tally(false, false)).is_none());
    }
}
