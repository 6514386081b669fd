//! Gathers the evidence of turns, and keeps each piece until the vault confirms it. Does no I/O.

use std::time::Instant;

use rig_history::{MissingTurns, UnconfirmedTurns};
use rig_model::{ConversationId, ConversationTotals, UnixMillis};
use rig_runtime::{Activity, HookEvent, TurnReport};

use super::transcript::{TranscriptWrite, WRITING_GRACE};

/// These limits keep the turn log within its slot. Dropping the oldest is safe, since one lost
/// turn is enough for a restore to ask a person.
const MOST_TURNS: usize = 48;
const MOST_CONVERSATIONS: usize = 16;

#[derive(Debug, Default)]
pub(super) struct Evidence {
    /// Oldest first.
    entries: Vec<ConversationEvidence>,
    last_began: Option<UnixMillis>,
    last_finished: Option<UnixMillis>,
    /// Whether any hook has called in this launch.
    hooks_work: bool,
    /// Whether a variable tells the runtime to write no transcript.
    is_saving_off: bool,
}

#[derive(Debug)]
struct ConversationEvidence {
    token: ConversationId,
    seen: UnconfirmedTurns,
    /// There was a turn, which should end in a reply.
    expects_reply: bool,
    /// The stop hook was called for the newest turn.
    is_answered: bool,
    /// A hook has shown the model at work.
    has_worked: bool,
    was_short_of_room: bool,
    is_idle: bool,
    /// When the runtime last gave cause to expect a write.
    write_expected_since: Instant,
}

/// What the runtime was seen to do and its transcript does not show.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Losses {
    pub shortfall: MissingTurns,
    pub is_deleted: bool,
    pub is_rewound: bool,
}

impl ConversationEvidence {
    fn new(token: ConversationId, seen: UnconfirmedTurns, now: Instant) -> Self {
        Self {
            token,
            expects_reply: seen.is_reply_due,
            is_answered: false,
            has_worked: false,
            was_short_of_room: false,
            is_idle: seen.is_reply_due,
            write_expected_since: now,
            seen,
        }
    }

    fn expect_reply(&mut self, now: Instant) {
        self.expects_reply = true;
        self.write_expected_since = now;
    }

    fn unconfirmed(&self) -> UnconfirmedTurns {
        UnconfirmedTurns { is_reply_due: self.expects_reply && self.is_idle, ..self.seen.clone() }
    }

    /// Esc ends a turn with no reply, or, while a hook of the user's runs, with no record at all.
    /// If the runtime has had the time and the room to write, what is missing is put down to Esc.
    fn allow_for_interruption(&mut self, can_tell_unwritten: bool) {
        if self.is_idle && !self.was_short_of_room && !self.seen.has_failed_write {
            self.seen.may_be_interrupted = self.expects_reply && !self.is_answered;
            if can_tell_unwritten && !self.has_worked {
                self.seen.began.clear();
            }
        }
    }
}

fn push_newest<T>(list: &mut Vec<T>, item: T, most: usize) {
    list.push(item);
    list.drain(..list.len().saturating_sub(most));
}

impl Evidence {
    /// `earlier` is what this same process had logged before it became a newer binary.
    pub(super) fn new(
        earlier: Vec<(ConversationId, UnconfirmedTurns)>,
        is_saving_off: bool,
        now: Instant,
    ) -> Self {
        let entries = earlier
            .into_iter()
            .map(|(token, seen)| ConversationEvidence::new(token, seen, now))
            .collect();
        Self { entries, is_saving_off, ..Self::default() }
    }

    pub(super) fn unconfirmed(&self) -> Vec<(ConversationId, UnconfirmedTurns)> {
        self.entries.iter().map(|entry| (entry.token.clone(), entry.unconfirmed())).collect()
    }

    pub(super) fn conversations(&self) -> impl Iterator<Item = &ConversationId> {
        self.entries.iter().map(|entry| &entry.token)
    }

    pub(super) fn has_turn(&self, token: &ConversationId) -> bool {
        self.entries.iter().any(|entry| entry.token == *token && entry.expects_reply)
    }

    pub(super) fn has_failed_write(&self, token: &ConversationId) -> bool {
        self.entries.iter().any(|entry| entry.token == *token && entry.seen.has_failed_write)
    }

    fn find(&mut self, token: &ConversationId) -> Option<&mut ConversationEvidence> {
        self.entries.iter_mut().find(|entry| entry.token == *token)
    }

    fn entry(&mut self, token: &ConversationId, now: Instant) -> &mut ConversationEvidence {
        let known = self.entries.iter().position(|entry| entry.token == *token);
        let index = known.unwrap_or_else(|| {
            let entry = ConversationEvidence::new(token.clone(), UnconfirmedTurns::default(), now);
            push_newest(&mut self.entries, entry, MOST_CONVERSATIONS);
            self.entries.len() - 1
        });
        &mut self.entries[index]
    }

    pub(super) fn note_turns(&mut self, token: &ConversationId, turns: TurnReport, now: Instant) {
        let TurnReport::Newest(began) = turns else { return };
        if let Some(entry) = self.find(token) {
            entry.seen.unseen_until = None;
        }
        let Some(began) = began.filter(|began| Some(*began) != self.last_began) else { return };
        self.last_began = Some(began);
        let entry = self.entry(token, now);
        push_newest(&mut entry.seen.began, began, MOST_TURNS);
        entry.expect_reply(now);
        entry.is_answered = false;
        entry.seen.is_rewound = false;
        entry.seen.may_be_interrupted = false;
    }

    /// The runtime had no room for its report.
    pub(super) fn note_unreadable_report(
        &mut self,
        token: &ConversationId,
        wall_clock: UnixMillis,
        now: Instant,
    ) {
        self.entry(token, now).seen.unseen_until = Some(wall_clock);
    }

    /// Call it after [`Self::note_turns`], with a report that was read after the hook's call.
    pub(super) fn note_hook(
        &mut self,
        current: Option<&ConversationId>,
        event: &HookEvent,
        now: Instant,
    ) {
        self.hooks_work = true;
        // The first hook may call before the runtime has shown its conversation.
        let Some(current) = current else { return };
        match event {
            // A seat's own subagents call the same hooks under other tokens.
            HookEvent::TurnFinished { token, at }
                if token == current || self.find(token).is_some() =>
            {
                let is_reported = self.last_began > self.last_finished.replace(*at);
                let is_newest = self.last_began <= Some(*at);
                let entry = self.entry(token, now);
                if !is_reported {
                    push_newest(&mut entry.seen.finished, *at, MOST_TURNS);
                }
                entry.is_answered |= is_newest;
                entry.has_worked = true;
                entry.expect_reply(now);
            }
            HookEvent::ToolStarting { .. } => {
                if let Some(entry) = self.find(current) {
                    entry.has_worked = true;
                }
            }
            _ => {}
        }
    }

    /// `is_of_turn` unless the runtime is known to be between turns, when it writes only bookkeeping.
    pub(super) fn note_write(
        &mut self,
        token: &ConversationId,
        write: TranscriptWrite,
        is_of_turn: bool,
        now: Instant,
    ) {
        let entry = if is_of_turn { Some(self.entry(token, now)) } else { self.find(token) };
        let Some(entry) = entry else { return };
        match write {
            TranscriptWrite::Failed if entry.seen.has_failed_write => {}
            TranscriptWrite::Failed => {
                entry.seen.has_failed_write = true;
                entry.was_short_of_room = true;
                entry.expect_reply(now);
            }
            TranscriptWrite::Whole { up_to } => {
                entry.seen.has_failed_write = false;
                if up_to.is_some() {
                    entry.seen.written_up_to = up_to;
                    entry.write_expected_since = now;
                }
            }
        }
    }

    /// Call it last in an update.
    pub(super) fn note_activity(
        &mut self,
        token: &ConversationId,
        activity: Activity,
        is_short_of_room: bool,
        now: Instant,
    ) {
        let Some(entry) = self.find(token) else { return };
        entry.was_short_of_room |= is_short_of_room;
        let is_idle = activity == Activity::Idle;
        // When a runtime stops reporting, its last report still counts.
        if activity != Activity::Unreported && entry.is_idle != is_idle {
            entry.is_idle = is_idle;
            entry.write_expected_since = now;
        }
    }

    pub(super) fn note_deletion(&mut self, token: &ConversationId, now: Instant) {
        self.entry(token, now).seen.is_deleted = true;
    }

    pub(super) fn set_rewound(&mut self, token: &ConversationId, is_rewound: bool, now: Instant) {
        self.entry(token, now).seen.is_rewound = is_rewound;
    }

    /// The runtime has ended in good order, and so has written all that it could.
    pub(super) fn note_orderly_end(&mut self) {
        let can_tell_unwritten = self.can_tell_unwritten();
        self.entries.iter_mut().for_each(|entry| entry.allow_for_interruption(can_tell_unwritten));
    }

    /// Drops the evidence that the vault's copy, which has these `totals`, confirms, and returns what
    /// is overdue. `is_former` if the runtime has gone on to another conversation.
    pub(super) fn compare_with_vault(
        &mut self,
        token: &ConversationId,
        totals: &ConversationTotals,
        is_former: bool,
        now: Instant,
    ) -> Losses {
        let can_tell_unwritten = self.can_tell_unwritten();
        let Some(entry) = self.find(token) else { return Losses::default() };
        let is_late = now - entry.write_expected_since >= WRITING_GRACE;
        if is_late {
            entry.allow_for_interruption(can_tell_unwritten);
        }
        entry.seen.is_rewound = entry.seen.hides_rewind(totals);
        let shortfall = entry.unconfirmed().missing_turns(totals);
        let UnconfirmedTurns { is_deleted, is_rewound, has_failed_write, unseen_until, .. } =
            entry.seen;
        let is_over = entry.is_idle || is_former;
        let is_due = is_late && (is_over || has_failed_write || unseen_until.is_some());
        if shortfall.is_none() {
            entry.seen = UnconfirmedTurns { is_deleted, is_rewound, ..UnconfirmedTurns::default() };
            entry.has_worked = false;
            entry.expects_reply &= !is_over;
            if !entry.expects_reply && !is_deleted && !is_rewound {
                self.forget(token);
            }
        }
        let shortfall = if is_due { shortfall } else { MissingTurns::default() };
        Losses { shortfall, is_deleted, is_rewound }
    }

    /// Drops what the database now has. The runtime may yet make up for a shortfall, unless it `is_final`.
    pub(super) fn mark_saved(&mut self, token: &ConversationId, saved: Losses, is_final: bool) {
        if let Some(entry) = self.find(token) {
            entry.seen.is_deleted &= !saved.is_deleted;
            entry.seen.is_rewound &= !saved.is_rewound;
        }
        if is_final && !saved.shortfall.is_none() {
            self.forget(token);
        }
    }

    /// Whether a turn that reached the model would have left both a hook call and a record.
    fn can_tell_unwritten(&self) -> bool {
        self.hooks_work && !self.is_saving_off
    }

    fn forget(&mut self, token: &ConversationId) {
        self.entries.retain(|entry| entry.token != *token);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A seat whose transcript is whole up to time 10.
    struct Seat {
        evidence: Evidence,
        token: ConversationId,
        totals: ConversationTotals,
        now: Instant,
    }

    impl Seat {
        fn new(has_hooks: bool, is_saving_off: bool) -> Self {
            let (now, token) = (Instant::now(), "talk".parse().unwrap());
            let mut evidence = Evidence::new(Vec::new(), is_saving_off, now);
            if has_hooks {
                evidence.note_hook(None, &HookEvent::Other, now);
            }
            let totals = ConversationTotals {
                last_record_at: Some(UnixMillis(10)),
                ..ConversationTotals::default()
            };
            Self { evidence, token, totals, now }
        }

        fn begin(&mut self, at: i64) -> &mut Self {
            self.evidence.note_turns(
                &self.token,
                TurnReport::Newest(Some(UnixMillis(at))),
                self.now,
            );
            self.show(Activity::Busy, false)
        }

        fn call_stop_hook(&mut self, at: i64) -> &mut Self {
            let event = HookEvent::TurnFinished { token: self.token.clone(), at: UnixMillis(at) };
            self.evidence.note_hook(Some(&self.token), &event, self.now);
            self
        }

        fn show(&mut self, activity: Activity, is_short_of_room: bool) -> &mut Self {
            self.evidence.note_activity(&self.token, activity, is_short_of_room, self.now);
            self
        }

        fn write(&mut self, at: i64, awaits_reply: bool) -> &mut Self {
            let last_record_at = Some(UnixMillis(at));
            self.totals = ConversationTotals {
                last_record_at,
                turn_is_open: awaits_reply,
                awaits_reply,
                ..ConversationTotals::default()
            };
            self.evidence.compare_with_vault(&self.token, &self.totals, false, self.now);
            self
        }

        fn lost_in_a_crash(&self) -> MissingTurns {
            let logged = self.evidence.unconfirmed().pop();
            logged.map(|(_, seen)| seen.missing_turns(&self.totals)).unwrap_or_default()
        }

        fn overdue_turns(&mut self) -> usize {
            self.now += WRITING_GRACE;
            self.evidence
                .compare_with_vault(&self.token, &self.totals, false, self.now)
                .shortfall
                .turns
        }
    }

    #[test]
    fn a_turn_is_at_risk_from_its_beginning_until_it_is_written() {
        let mut seat = Seat::new(false, false);
        assert_eq!(seat.begin(20).lost_in_a_crash().turns, 1);
        assert!(seat.write(21, true).lost_in_a_crash().is_none());
        assert_eq!(seat.overdue_turns(), 0);
        assert_eq!(seat.show(Activity::Idle, false).lost_in_a_crash().turns, 1);
        assert_eq!(seat.show(Activity::Unreported, false).lost_in_a_crash().turns, 1);
        assert_eq!(seat.write(30, false).evidence.unconfirmed(), []);
    }

    #[test]
    fn each_unwritten_turn_counts_once_with_hooks_or_without() {
        for has_hooks in [true, false] {
            let mut seat = Seat::new(has_hooks, false);
            for at in [20, 30] {
                seat.begin(at).begin(at);
                if has_hooks {
                    seat.call_stop_hook(at + 1);
                }
                seat.show(Activity::Idle, false);
            }
            assert_eq!((seat.overdue_turns(), seat.overdue_turns()), (2, 2));
        }
    }

    #[test]
    fn an_interrupted_turn_is_no_loss_unless_its_disk_was_full() {
        for (is_short_of_room, lost) in [(false, 0), (true, 1)] {
            let mut seat = Seat::new(false, false);
            seat.begin(20).write(21, true).show(Activity::Idle, is_short_of_room);
            assert_eq!(seat.overdue_turns(), lost);
        }
    }

    #[test]
    fn a_prompt_taken_back_during_a_hook_is_no_loss_unless_saving_is_off() {
        for (is_saving_off, lost) in [(false, 0), (true, 1)] {
            let mut seat = Seat::new(true, is_saving_off);
            assert_eq!(seat.begin(20).show(Activity::Idle, false).overdue_turns(), lost);
        }
    }

    #[test]
    fn a_failed_write_counts_in_a_turn_and_until_one_succeeds() {
        let mut seat = Seat::new(false, false);
        seat.evidence.note_write(&seat.token, TranscriptWrite::Failed, false, seat.now);
        assert!(seat.lost_in_a_crash().is_none());
        seat.evidence.note_write(&seat.token, TranscriptWrite::Failed, true, seat.now);
        assert!(seat.write(11, false).lost_in_a_crash().is_open_ended);
        let whole = TranscriptWrite::Whole { up_to: Some(UnixMillis(40)) };
        seat.evidence.note_write(&seat.token, whole, true, seat.now);
        assert!(seat.lost_in_a_crash().is_open_ended);
        assert!(seat.write(40, false).lost_in_a_crash().is_none());
    }
}
