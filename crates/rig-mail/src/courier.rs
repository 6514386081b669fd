//! Brings one seat its mail, in order and once. It runs in the seat's launcher, and nothing else
//! types into that pane. With no mail it does nothing at all.

use std::fs;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use rig_history::Delivery;
use rig_home::{crash_point, write_atomic};
use rig_host::{PaneRef, Tmux, TmuxError};
use rig_model::{Address, ProcessId, Token};
use rig_store::Store;
use rig_store::mail::{MessageKind, MessageRecord, MessageStatus};

use crate::flight::{Flight, Move, Stage};
use crate::handover::Handover;
use crate::reason::marked;
use crate::recipient::Sight;
use crate::{MailError, Reason, Recipient, bounce, custody};

/// No runtime leaves more characters of a paste in its input area than this.
const MOST_ERASED: usize = 1200;
const KEYS_PER_CALL: usize = 400;

// A draft, a dialog and a paste show in no file, so the pane is looked at: the longer nothing has
// happened, the less often.
const SHORTEST_PAUSE: Duration = Duration::from_millis(4);
const LONGEST_PAUSE: Duration = Duration::from_millis(500);
const PAUSES_PER_SILENCE: u32 = 8;
/// The vault is looked at in the same way, and nobody waits for that.
const LONGEST_VAULT_PAUSE: Duration = Duration::from_secs(60);
/// How long to leave alone what would not take a message.
const AFTER_REFUSAL: Duration = Duration::from_secs(2);

pub struct Courier<'a> {
    recipient: Recipient<'a>,
    tmux: Tmux,
    mail: Mail,
    flight: Option<Flight>,
    last_progress: Instant,
    /// When and why a message last could not be handed over, so that it is not tried again at once.
    refusal: Option<(Instant, Reason)>,
    /// When to see next whether the vault has what was delivered. `None` if it has all.
    vault_due: Option<Instant>,
    /// Set when a shared prompt was rejected, so that only the message at fault fails.
    sends_singly: bool,
    /// Senders who have been written to about a failure, and not yet woken.
    bounced_to: Vec<Address>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Mail {
    None,
    /// A sender has said so, and may not have committed yet.
    Expected,
    Waiting,
}

/// What one round works with.
struct Round<'r> {
    store: &'r Store,
    pane: &'r PaneRef,
    sight: Sight,
}

impl<'a> Courier<'a> {
    pub fn new(recipient: Recipient<'a>) -> Self {
        let (tmux, last_progress) = (Tmux::new(recipient.home), Instant::now());
        Self {
            recipient,
            tmux,
            mail: Mail::None,
            flight: None,
            last_progress,
            refusal: None,
            vault_due: None,
            sends_singly: false,
            bounced_to: Vec::new(),
        }
    }

    pub fn expect_mail(&mut self) {
        (self.mail, self.last_progress) = (Mail::Expected, Instant::now());
    }

    pub fn take_senders_to_wake(&mut self) -> Vec<Address> {
        std::mem::take(&mut self.bounced_to)
    }

    /// Takes the mail one step on. Gives how soon to call again, if any is left.
    pub fn round(
        &mut self,
        child: &ProcessId,
        runtime: Option<&ProcessId>,
        shown: Option<&Token>,
    ) -> Result<Option<Duration>, MailError> {
        let pause = self.deliver(child, runtime, shown)?;
        let now = Instant::now();
        if self.vault_due.is_some_and(|due| due <= now) {
            let store = Store::open_existing(self.recipient.home)?;
            let is_done = custody::release_vaulted(&store, self.recipient.address)?;
            self.vault_due = (!is_done).then(|| now + self.pause(LONGEST_VAULT_PAUSE));
        }
        Ok(self.vault_due.map(|due| due - now).into_iter().chain(pause).min())
    }

    fn pause(&self, longest: Duration) -> Duration {
        (self.last_progress.elapsed() / PAUSES_PER_SILENCE).clamp(SHORTEST_PAUSE, longest)
    }

    fn deliver(
        &mut self,
        child: &ProcessId,
        runtime: Option<&ProcessId>,
        shown: Option<&Token>,
    ) -> Result<Option<Duration>, MailError> {
        let Recipient { home, address, launch, .. } = self.recipient;
        let Some(pane) = PaneRef::own(&launch.id).filter(|_| self.mail != Mail::None) else {
            return Ok(None);
        };
        let store = Store::open_existing(home)?;
        let read = || store.waiting_messages(address);
        let waiting = if self.mail == Mail::Expected { store.transaction(read) } else { read() }?;
        if waiting.is_empty() {
            (self.mail, self.flight, self.sends_singly) = (Mail::None, None, false);
            return Ok(None);
        }
        self.mail = Mail::Waiting;

        let bar = self.recipient.bar(&store, shown)?;
        // What is under way when a seat is told to stop is still followed to its end.
        if bar.is_none() || self.flight.is_some() {
            let sight = self.recipient.look(&self.tmux, &pane, child, runtime);
            self.work(&Round { store: &store, pane: &pane, sight }, waiting, bar)?;
        } else {
            let unsent = waiting.iter().filter(|message| message.handover.is_none());
            let changes: Vec<_> =
                unsent.map(|it| (it, marked(it, MessageStatus::Held, bar))).collect();
            self.save(&store, changes)?;
        }
        Ok(Some(self.pause(LONGEST_PAUSE)))
    }

    fn work(
        &mut self,
        round: &Round<'_>,
        waiting: Vec<MessageRecord>,
        bar: Option<Reason>,
    ) -> Result<(), MailError> {
        // Newest first: the transcript grows meanwhile, and no message may seem to overtake another.
        let traced = waiting.iter().rev().map(|message| self.trace(message, &round.sight));
        let mut now = traced.collect::<Result<Vec<_>, _>>()?;
        now.reverse();
        self.steer(round, &mut now)?;
        let hold = bar.or_else(|| self.hold(&round.sight, &now));
        for message in now.iter_mut().filter(|message| is_unsent(message)) {
            *message = marked(message, MessageStatus::Held, hold);
        }
        self.save(round.store, waiting.iter().zip(now.iter().cloned()))?;
        now.retain(is_unsent);
        if hold.is_none() { self.send(round, &now) } else { Ok(()) }
    }

    /// A message as the transcript, and the launch that it was given to, now leave it.
    fn trace(&self, message: &MessageRecord, sight: &Sight) -> Result<MessageRecord, MailError> {
        let failed = |reason| marked(message, MessageStatus::Failed, Some(reason));
        let Some(handover) = Handover::of(message) else {
            let suits = (message.kind == MessageKind::Raw) == self.recipient.agent().is_none();
            return Ok(if suits { message.clone() } else { failed(Reason::RuntimeChanged) });
        };
        let is_this_launch = handover.launch == self.recipient.launch.id;
        if !message.kind.has_envelope() {
            let is_followed = is_this_launch && self.flight.is_some();
            return Ok(if is_followed { message.clone() } else { failed(Reason::Interrupted) });
        }
        let present = sight.conversation.as_ref();
        let is_unsent = self.flight.as_ref().is_some_and(|it| it.stage == Stage::Unsent);
        let was_taken =
            sight.is_busy && !is_unsent && self.prompt_file().is_some_and(|file| !file.exists());
        let (delivery, found_at) = handover.find(self.recipient.home, message, present)?;
        Ok(match delivery {
            Delivery::Sent => found_at.noted_on(marked(message, MessageStatus::Delivered, None)),
            Delivery::Queued if is_this_launch => marked(message, MessageStatus::Queued, None),
            _ if is_this_launch && was_taken => marked(message, MessageStatus::Queued, None),
            _ if is_this_launch => message.clone(),
            // It may be in the conversation that the seat has yet to show.
            _ if present.is_none() && self.recipient.agent().is_some() => message.clone(),
            _ if message.launch.is_some() => failed(Reason::Missed),
            _ => taken_back(message, None),
        })
    }

    /// Moves on whatever this launch has been handed and has not used.
    fn steer(&mut self, round: &Round<'_>, now: &mut [MessageRecord]) -> Result<(), MailError> {
        let (launch, prompt_file) = (&self.recipient.launch.id, self.prompt_file());
        let is_here = |it: &MessageRecord| Handover::of(it).is_some_and(|it| it.launch == *launch);
        let mut out: Vec<_> =
            now.iter_mut().filter(|it| !it.status.is_settled() && is_here(it)).collect();
        let Some(agent) = self.recipient.agent().filter(|_| !out.is_empty()) else {
            self.flight = None;
            return Ok(());
        };
        // There is none after an upgrade, when this process has become the new binary.
        let flight = self
            .flight
            .get_or_insert_with(|| Flight::new(String::new(), false, Stage::Taken, Instant::now()));
        if out.iter().all(|message| message.status == MessageStatus::Queued) {
            flight.was_queued = true;
            if flight.stage != Stage::Unsubmitted {
                flight.stage = Stage::Taken;
            }
        }
        let view = flight.view(agent.sending(), &round.sight);
        let mut step = flight.next(view, Instant::now());
        if let (Move::Fail(Reason::NotRecorded), Some(file)) = (step, &prompt_file) {
            if fs::remove_file(file).is_ok() {
                // The runtime never read it.
                step = Move::TakeBack;
            } else if !flight.has_worked {
                // It read it and began no turn, as when an extension of the user's swallows it.
                step = Move::Fail(Reason::Rejected);
            }
        }
        if step == Move::Fail(Reason::Rejected) && out.len() > 1 {
            (step, self.sends_singly) = (Move::TakeBack, true);
        }
        match step {
            Move::Enter => {
                crash_point("mail.pasted");
                // Never a bare Enter, which a dialog that has just opened would take as a yes.
                self.tmux.paste(round.pane, " ", true).inspect_err(|error| {
                    flight.stage = if typed_nothing(error) { Stage::Pasted } else { flight.stage };
                })?;
                crash_point("mail.entered");
                self.last_progress = Instant::now();
            }
            Move::Erase => {
                let count = (flight.text.chars().count() + 2).min(MOST_ERASED);
                // Both ways, since Codex moves its cursor to the start of a command that it refuses.
                for keys in ["BSpace", "DC"].repeat(count).chunks(KEYS_PER_CALL) {
                    self.tmux.send_keys(round.pane, keys)?;
                }
            }
            Move::TakeBack | Move::Fail(_) => drop(prompt_file.map(fs::remove_file)),
            Move::Wait | Move::Typed => {}
        }
        let reason = match (flight.stage, round.sight.obstacle) {
            (Stage::Unsubmitted, _) => Reason::Unsubmitted,
            (Stage::Pasted, Some(Reason::Dialog)) => Reason::Dialog,
            (Stage::Pasted, Some(Reason::NotReady)) if flight.is_out_of_sight(Instant::now()) => {
                Reason::NotReady
            }
            _ => Reason::Sending,
        };
        // A runtime at rest has no queue, so what it once queued is as stray as the rest.
        let is_in_queue = |it: &MessageRecord| {
            it.status == MessageStatus::Queued
                && (round.sight.is_busy || reason != Reason::Unsubmitted)
        };
        for message in &mut out {
            **message = match step {
                // It went ahead of the one that could not be handed over.
                _ if flight.stage == Stage::Unsent && is_in_queue(message) => continue,
                Move::TakeBack => taken_back(message, None),
                Move::Typed => marked(message, MessageStatus::Typed, None),
                Move::Fail(why) => marked(message, MessageStatus::Failed, Some(why)),
                _ if is_in_queue(message) => continue,
                _ => marked(message, MessageStatus::Held, Some(reason)),
            };
        }
        if matches!(step, Move::TakeBack | Move::Typed | Move::Fail(_)) {
            self.flight = None;
        }
        Ok(())
    }

    /// Why the next message may not go now.
    fn hold(&self, sight: &Sight, now: &[MessageRecord]) -> Option<Reason> {
        let next = now.iter().find(|message| is_unsent(message))?;
        let mut ahead = now.iter().filter(|it| !it.status.is_settled() && it.handover.is_some());
        if let Some(held) = ahead.clone().find(|it| it.status == MessageStatus::Held) {
            let is_stuck = held.reason() == Some(Reason::Unsubmitted);
            return if is_stuck { Some(Reason::Draft) } else { held.reason() };
        }
        // A start-up step gets a turn of its own, so that each is done before the next.
        let may_queue = next.launch.is_none()
            && self.recipient.agent().is_some_and(|agent| agent.sending().queues_while_busy);
        let must_wait = if sight.is_busy { !may_queue } else { ahead.next().is_some() };
        let refusal = self.refusal.filter(|(at, _)| at.elapsed() < AFTER_REFUSAL).map(|it| it.1);
        sight.obstacle.or(refusal).or(must_wait.then_some(Reason::Busy))
    }

    /// Hands over the first of `unsent`, with those behind it that can share its prompt.
    fn send(&mut self, round: &Round<'_>, unsent: &[MessageRecord]) -> Result<(), MailError> {
        let Some(first) = unsent.first() else { return Ok(()) };
        // A busy runtime that swallows a prompt file gives no sign by which to try its parts again.
        let goes_alone = self.sends_singly || (round.sight.is_busy && self.prompt_file().is_some());
        let unsent = if goes_alone { &unsent[..1] } else { unsent };
        let Recipient { home, launch, .. } = self.recipient;
        let handover = Handover::new(home, &launch.id, round.sight.conversation.as_ref())?;
        let sending = self.recipient.agent().map(|agent| agent.sending());
        let claim = || handover.claim(round.store, sending, unsent);
        let (batch, text) = match round.store.transaction(claim) {
            Err(MailError::Disk(_)) => return self.take_back(round, unsent, Reason::Unwritable),
            claimed => claimed?,
        };
        if batch.is_empty() {
            return Ok(());
        }
        crash_point("mail.claimed");
        self.last_progress = Instant::now();

        let longest = sending.and_then(|sending| sending.longest_prompt);
        if longest.is_some_and(|longest| text.chars().count() >= longest) {
            let refused = |it| (it, marked(it, MessageStatus::Failed, Some(Reason::TooLong)));
            return self.save(round.store, batch.iter().map(refused));
        }
        let is_raw = first.kind == MessageKind::Raw;
        let is_command = first.kind == MessageKind::SlashCommand;
        if let Some(file) = self.prompt_file().filter(|_| !is_command) {
            if write_atomic(&file, text.as_bytes()).is_err() {
                return self.take_back(round, &batch, Reason::Unwritable);
            }
            self.flight = Some(Flight::new(text, false, Stage::Taken, Instant::now()));
            return Ok(());
        }
        match self.tmux.paste(round.pane, &text, is_raw) {
            Err(error) if typed_nothing(&error) => self.take_back(round, &batch, Reason::NotReady),
            Ok(()) if is_raw => {
                crash_point("mail.typed");
                let typed = |it| (it, marked(it, MessageStatus::Typed, None));
                self.save(round.store, batch.iter().map(typed))
            }
            pasted => {
                self.flight =
                    (!is_raw).then(|| Flight::new(text, is_command, Stage::Pasted, Instant::now()));
                Ok(pasted?)
            }
        }
    }

    /// For messages of which the runtime surely got nothing.
    fn take_back(
        &mut self,
        round: &Round<'_>,
        batch: &[MessageRecord],
        why: Reason,
    ) -> Result<(), MailError> {
        self.refusal = Some((Instant::now(), why));
        // The disk that refused them may refuse the database too. A later round then tries again.
        let unsent = Flight::new(String::new(), false, Stage::Unsent, Instant::now());
        let earlier = self.flight.replace(unsent);
        self.save(round.store, batch.iter().map(|it| (it, taken_back(it, Some(why)))))?;
        self.flight = earlier;
        Ok(())
    }

    /// Stores each message that differs from what it was, and wakes whoever waits for news of it.
    fn save<'m>(
        &mut self,
        store: &Store,
        changes: impl IntoIterator<Item = (&'m MessageRecord, MessageRecord)>,
    ) -> Result<(), MailError> {
        let changed: Vec<_> = changes.into_iter().filter(|(was, now)| *was != now).collect();
        if !changed.is_empty() {
            store.transaction(|| {
                for (_, message) in &changed {
                    if store.update_message(message)? && message.status == MessageStatus::Failed {
                        let why = message.reason().map_or("", Reason::meaning);
                        self.bounced_to.extend(bounce(store, message, why)?);
                    }
                }
                Ok::<_, MailError>(())
            })?;
            self.last_progress = Instant::now();
            if changed.iter().any(|(_, message)| message.status == MessageStatus::Delivered) {
                self.vault_due = Some(self.last_progress + SHORTEST_PAUSE);
            }
            // Senders look again on a timer too.
            let _ = fs::write(self.recipient.run_dir.join("mail-news"), "\n");
        }
        Ok(())
    }

    fn prompt_file(&self) -> Option<PathBuf> {
        Some(self.recipient.run_dir.join(self.recipient.agent()?.sending().prompt_file?))
    }
}

fn is_unsent(message: &MessageRecord) -> bool {
    message.handover.is_none() && !message.status.is_settled()
}

fn taken_back(message: &MessageRecord, reason: Option<Reason>) -> MessageRecord {
    MessageRecord { handover: None, ..marked(message, MessageStatus::Held, reason) }
}

fn typed_nothing(error: &TmuxError) -> bool {
    matches!(error, TmuxError::PaneGone | TmuxError::PaneDead | TmuxError::InputOff)
}
