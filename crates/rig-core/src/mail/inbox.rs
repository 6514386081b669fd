//! What has become of each message, and reading, resending or taking back one.

use std::collections::BTreeMap;

use jiff::Timestamp;
use rig_host::process::presence;
use rig_model::{Address, Explain, Presence, RigName, counted};
use rig_seat::RunDir;
use rig_store::SeatRecord;
use rig_store::mail::MessageRecord;
use schemars::JsonSchema;
use serde::Serialize;

use super::{MailError, MessageKind, MessageStatus, Reason};
use crate::{Error, Orchestrator};

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Inbox {
    /// Oldest first.
    pub messages: Vec<InboxMessage>,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct InboxMessage {
    pub message_id: String,
    /// A seat's address, `operator` or `rig`.
    pub from: String,
    pub to: String,
    pub kind: MessageKind,
    /// Whether it is a start-up step from the seat's spec.
    pub startup: bool,
    pub status: MessageStatus,
    /// Why it is held or failed. An open set of words.
    #[schemars(with = "Option<String>")]
    pub reason: Option<Reason>,
    /// The reason, as a sentence.
    pub detail: Option<&'static str>,
    #[schemars(with = "String")]
    pub sent_at: Timestamp,
    #[schemars(with = "Option<String>")]
    pub settled_at: Option<Timestamp>,
    /// The first 200 characters.
    pub preview: String,
    /// The whole text as it was sent. Only where one message is asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
}

/// Whether a seat has a launcher to keep its messages' stored states true.
#[derive(Debug, Clone, Copy)]
pub(super) enum Whereabouts {
    Present,
    Away(Reason),
}

impl Whereabouts {
    pub(super) fn of(self, message: &MessageRecord) -> (MessageStatus, Option<Reason>) {
        match (self, message.status) {
            (Self::Away(why), MessageStatus::Held | MessageStatus::Queued) => {
                (MessageStatus::Held, Some(why))
            }
            (Self::Present, MessageStatus::Held) => {
                (MessageStatus::Held, message.reason().or(Some(Reason::Sending)))
            }
            (_, status) => (status, message.reason()),
        }
    }

    fn show(self, message: MessageRecord) -> InboxMessage {
        let (status, reason) = self.of(&message);
        InboxMessage {
            message_id: message.id,
            from: message.sender,
            to: message.to.to_string(),
            kind: message.kind,
            startup: message.launch.is_some(),
            status,
            reason,
            detail: reason.map(Reason::meaning),
            sent_at: message.posted_at,
            settled_at: message.settled_at,
            preview: message.preview,
            text: None,
        }
    }
}

impl Orchestrator {
    /// Every message of these seats that has not arrived, and the newest `arrived` others.
    pub fn inbox(&self, seats: &[SeatRecord], arrived: usize) -> Result<Inbox, Error> {
        let mut all = Vec::new();
        for seat in seats {
            let whereabouts = self.whereabouts(seat)?;
            let messages = self.store.messages(&seat.address)?.into_iter();
            all.extend(messages.map(|message| (message.number, whereabouts.show(message))));
        }
        all.sort_by_key(|(number, _)| *number);
        let is_done =
            |it: &InboxMessage| it.status.is_settled() && it.status != MessageStatus::Failed;
        let mut surplus = all.iter().filter(|(_, it)| is_done(it)).count().saturating_sub(arrived);
        all.retain(|(_, message)| {
            let is_surplus = surplus > 0 && is_done(message);
            surplus -= usize::from(is_surplus);
            !is_surplus
        });
        self.inbox_for_caller(all.into_iter().map(|(_, message)| message).collect())
    }

    /// What the operator sends is stored whole, and is meant for its recipient alone.
    fn inbox_for_caller(&self, mut messages: Vec<InboxMessage>) -> Result<Inbox, Error> {
        let own = self.caller().map(Address::to_string);
        for message in messages.iter_mut().filter(|it| Some(&it.to) != own.as_ref()) {
            self.redact_for_caller([&mut message.preview].into_iter().chain(&mut message.text))?;
        }
        Ok(Inbox { messages })
    }

    /// The message with this id of each of these seats that still has its whole text.
    pub fn read_message(&self, seats: &[SeatRecord], id: &str) -> Result<Inbox, Error> {
        self.each_own_message(seats, id, |seat, message| {
            let gone = MailError::TextGone { id: id.into(), status: message.status };
            let text = self.store.message_text(message.number)?.ok_or(gone)?;
            let text = Some(text.as_sent().to_owned());
            Ok(InboxMessage { text, ..self.whereabouts(seat)?.show(message) })
        })
    }

    /// Sends the message with this id again to each of these seats for which it has failed.
    pub fn resend_message(&self, seats: &[SeatRecord], id: &str) -> Result<Inbox, Error> {
        self.store.transaction(|| {
            self.each_own_message(seats, id, |seat, message| {
                rig_mail::resend(&self.store, &message)?;
                RunDir::of(&self.home, &seat.address).nudge();
                let waiting = self.store.message(&seat.address, id)?.unwrap_or(message);
                Ok(self.whereabouts(seat)?.show(waiting))
            })
        })
    }

    /// A broadcast has one id in many seats, so it fails only if `act` does for all of them.
    fn each_own_message(
        &self,
        seats: &[SeatRecord],
        id: &str,
        act: impl Fn(&SeatRecord, MessageRecord) -> Result<InboxMessage, Error>,
    ) -> Result<Inbox, Error> {
        let (mut messages, mut refusal) =
            (Vec::new(), MailError::NotFound { id: id.into() }.into());
        for seat in seats {
            let Some(message) = self.store.message(&seat.address, id)? else { continue };
            // Else a seat could read what a hook has kept from it, or what is meant for another.
            if self.caller().is_some_and(|caller| message.sender != caller.to_string()) {
                refusal = MailError::NotOwn { id: id.into(), sender: message.sender }.into();
                continue;
            }
            match act(seat, message) {
                Ok(message) => messages.push(message),
                Err(error) if error.code().starts_with("message_") => refusal = error,
                Err(error) => return Err(error),
            }
        }
        if messages.is_empty() { Err(refusal) } else { self.inbox_for_caller(messages) }
    }

    /// Takes back the message with this id from each of these seats for which it is still held.
    pub fn cancel_message(&self, seats: &[SeatRecord], id: &str) -> Result<Inbox, Error> {
        self.store.transaction(|| {
            let (mut messages, mut refusal) = (Vec::new(), MailError::NotFound { id: id.into() });
            for seat in seats {
                let Some(mut message) = self.store.message(&seat.address, id)? else { continue };
                let whereabouts = self.whereabouts(seat)?;
                let (status, reason) = whereabouts.of(&message);
                let is_handed_over = message.handover.is_some();
                let is_in_runtime = is_handed_over && reason == Some(Reason::Sending);
                if status != MessageStatus::Canceled {
                    if status != MessageStatus::Held || is_in_runtime {
                        refusal = MailError::TooLate { id: id.into(), status };
                        continue;
                    }
                    message.status = MessageStatus::Canceled;
                    let doubt = reason.filter(|it| *it == Reason::Unsubmitted);
                    let doubt = doubt.or(is_handed_over.then_some(Reason::Interrupted));
                    message.reason = doubt.map(|it| it.to_string());
                    message.settled_at = Some(Timestamp::now());
                    self.store.update_message(&message)?;
                }
                messages.push(whereabouts.show(message));
            }
            if messages.is_empty() { Err(refusal.into()) } else { self.inbox_for_caller(messages) }
        })
    }

    /// For each seat, a line for each way in which its mail has failed or needs a person.
    pub fn mail_warnings(
        &self,
        rig: Option<&RigName>,
    ) -> Result<BTreeMap<Address, Vec<String>>, Error> {
        let mut by_seat = BTreeMap::<_, Vec<_>>::new();
        for message in self.store.unarrived_messages(rig)? {
            by_seat.entry(message.to.clone()).or_default().push(message);
        }
        let mut warnings = BTreeMap::<_, Vec<_>>::new();
        for (address, messages) in by_seat {
            let Some(seat) = self.store.seat(&address)? else { continue };
            let whereabouts = self.whereabouts(&seat)?;
            let mut counts = BTreeMap::<_, usize>::new();
            for message in &messages {
                if let (status, Some(reason)) = whereabouts.of(message)
                    && !reason.passes_by_itself()
                {
                    let noun = if message.launch.is_some() { "start-up step" } else { "message" };
                    *counts.entry((noun, status, reason)).or_default() += 1;
                }
            }
            for ((noun, status, reason), count) in counts {
                let (what, why) = (counted(count, noun), reason.meaning());
                let line = format!("{what} {status}: {why}; see `rig inbox {address}`");
                warnings.entry(address.clone()).or_default().push(line);
            }
        }
        Ok(warnings)
    }

    pub(super) fn whereabouts(&self, seat: &SeatRecord) -> Result<Whereabouts, Error> {
        let status = RunDir::of(&self.home, &seat.address).status();
        let is_running = status.as_ref().is_some_and(|status| {
            status.ending.is_none() && presence(&status.launcher) != Presence::Gone
        });
        let is_shell = seat.launch.as_ref().is_some_and(|launch| launch.is_shell);
        let standing = seat.standing_of_launch();
        let shown = status.as_ref().and_then(|status| status.token.as_ref());
        let takes_mail =
            |it| seat.launch.as_ref().is_some_and(|launch| launch.takes_mail(it, shown));
        let is_wanted = || {
            let should_run = self.existing_rig(&seat.address.rig)?.should_run;
            Ok::<_, Error>(should_run && !seat.is_parked && !seat.is_dropped)
        };
        Ok(Whereabouts::Away(match standing {
            Some(it) if is_running && takes_mail(it) => return Ok(Whereabouts::Present),
            Some(it) if is_running && it.is_dialog() && shown.is_none() => Reason::Dialog,
            _ if is_running && (is_shell || standing.is_some()) => Reason::NeedsAttention,
            _ if is_running => Reason::Starting,
            _ if !is_wanted()? => Reason::Stopped,
            // Its launch is on record, or about to be, and its launcher has yet to speak.
            None if status.is_none() && self.is_being_changed(&seat.address.rig) => {
                Reason::Starting
            }
            _ => Reason::Exited,
        }))
    }

    fn is_being_changed(&self, rig: &RigName) -> bool {
        rig_home::Lock::is_held(&self.home.rig_lock(rig))
    }
}
