//! What has become of each message, and reading, resending or taking back one.

use std::collections::BTreeMap;

use jiff::Timestamp;
use rig_api::{Inbox, InboxMessage, InboxTask, OpenInbox, SeatRef};
use rig_host::process::presence;
use rig_mail::MailError;
use rig_model::mail::{MessageStatus, Reason};
use rig_model::{Address, Explain, Presence, RigName, counted};
use rig_seat::RunDir;
use rig_store::SeatRecord;
use rig_store::mail::MessageRecord;

use crate::error::{Error, Result};
use crate::redaction::redact_for_caller;
use crate::session::Session;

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
            detail: reason.map(|it| it.meaning().to_owned()),
            sent_at: message.posted_at,
            settled_at: message.settled_at,
            preview: message.preview,
            text: None,
        }
    }
}

pub(crate) fn open_inbox(session: &Session, request: OpenInbox) -> Result<Inbox, Error> {
    let seats = match (&request.seat, request.rig.as_deref()) {
        (Some(seat), _) => vec![session.seat(seat)?],
        (None, None) if session.caller().is_some() => vec![session.seat(&SeatRef::Own)?],
        (None, rig) => session.seats(session.chosen_rig(rig)?.as_ref())?,
    };
    match request.task {
        InboxTask::List { most_arrived } => {
            inbox(session, &seats, most_arrived.unwrap_or(usize::MAX))
        }
        InboxTask::Read(id) => read_message(session, &seats, &id),
        InboxTask::Resend(id) => resend_message(session, &seats, &id),
        InboxTask::Cancel(id) => cancel_message(session, &seats, &id),
    }
}

/// Every message of these seats that has not arrived, and the newest `arrived` others.
pub(crate) fn inbox(
    session: &Session,
    seats: &[SeatRecord],
    arrived: usize,
) -> Result<Inbox, Error> {
    let mut all = Vec::new();
    for seat in seats {
        let whereabouts = whereabouts(session, seat)?;
        let messages = session.store.messages(&seat.address)?.into_iter();
        all.extend(messages.map(|message| (message.number, whereabouts.show(message))));
    }
    all.sort_by_key(|(number, _)| *number);
    let is_done = |it: &InboxMessage| it.status.is_settled() && it.status != MessageStatus::Failed;
    let mut surplus = all.iter().filter(|(_, it)| is_done(it)).count().saturating_sub(arrived);
    all.retain(|(_, message)| {
        let is_surplus = surplus > 0 && is_done(message);
        surplus -= usize::from(is_surplus);
        !is_surplus
    });
    inbox_for_caller(session, all.into_iter().map(|(_, message)| message).collect())
}

/// What the operator sends is stored whole, and is meant for its recipient alone.
fn inbox_for_caller(session: &Session, mut messages: Vec<InboxMessage>) -> Result<Inbox, Error> {
    let own = session.caller().map(Address::to_string);
    for message in messages.iter_mut().filter(|it| Some(&it.to) != own.as_ref()) {
        redact_for_caller(session, [&mut message.preview].into_iter().chain(&mut message.text))?;
    }
    Ok(Inbox { messages })
}

/// The message with this id of each of these seats that still has its whole text.
fn read_message(session: &Session, seats: &[SeatRecord], id: &str) -> Result<Inbox, Error> {
    each_own_message(session, seats, id, |seat, message| {
        let gone = MailError::TextGone { id: id.into(), status: message.status };
        let text = session.store.message_text(message.number)?.ok_or(gone)?;
        let text = Some(text.as_sent().to_owned());
        Ok(InboxMessage { text, ..whereabouts(session, seat)?.show(message) })
    })
}

/// Sends the message with this id again to each of these seats for which it has failed.
fn resend_message(session: &Session, seats: &[SeatRecord], id: &str) -> Result<Inbox, Error> {
    session.store.transaction(|| {
        each_own_message(session, seats, id, |seat, message| {
            rig_mail::resend(&session.store, &message)?;
            RunDir::of(&session.home, &seat.address).nudge();
            let waiting = session.store.message(&seat.address, id)?.unwrap_or(message);
            Ok(whereabouts(session, seat)?.show(waiting))
        })
    })
}

/// A broadcast has one id in many seats, so it fails only if `act` does for all of them.
fn each_own_message(
    session: &Session,
    seats: &[SeatRecord],
    id: &str,
    act: impl Fn(&SeatRecord, MessageRecord) -> Result<InboxMessage, Error>,
) -> Result<Inbox, Error> {
    let (mut messages, mut refusal) = (Vec::new(), MailError::NotFound { id: id.into() }.into());
    for seat in seats {
        let Some(message) = session.store.message(&seat.address, id)? else { continue };
        // Else a seat could read what a hook has kept from it, or what is meant for another.
        if session.caller().is_some_and(|caller| message.sender != caller.to_string()) {
            refusal = MailError::NotOwn { id: id.into(), sender: message.sender }.into();
            continue;
        }
        match act(seat, message) {
            Ok(message) => messages.push(message),
            Err(error) if error.code().starts_with("message_") => refusal = error,
            Err(error) => return Err(error),
        }
    }
    if messages.is_empty() { Err(refusal) } else { inbox_for_caller(session, messages) }
}

/// Takes back the message with this id from each of these seats for which it is still held.
fn cancel_message(session: &Session, seats: &[SeatRecord], id: &str) -> Result<Inbox, Error> {
    session.store.transaction(|| {
        let (mut messages, mut refusal) = (Vec::new(), MailError::NotFound { id: id.into() });
        for seat in seats {
            let Some(mut message) = session.store.message(&seat.address, id)? else { continue };
            let whereabouts = whereabouts(session, seat)?;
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
                session.store.update_message(&message)?;
            }
            messages.push(whereabouts.show(message));
        }
        if messages.is_empty() { Err(refusal.into()) } else { inbox_for_caller(session, messages) }
    })
}

/// For each seat, a line for each way in which its mail has failed or needs a person.
pub(crate) fn mail_warnings(
    session: &Session,
    rig: Option<&RigName>,
) -> Result<BTreeMap<Address, Vec<String>>, Error> {
    let mut by_seat = BTreeMap::<_, Vec<_>>::new();
    for message in session.store.unarrived_messages(rig)? {
        by_seat.entry(message.to.clone()).or_default().push(message);
    }
    let mut warnings = BTreeMap::<_, Vec<_>>::new();
    for (address, messages) in by_seat {
        let Some(seat) = session.store.seat(&address)? else { continue };
        let whereabouts = whereabouts(session, &seat)?;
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

pub(super) fn whereabouts(session: &Session, seat: &SeatRecord) -> Result<Whereabouts, Error> {
    let status = RunDir::of(&session.home, &seat.address).status();
    let is_running = status.as_ref().is_some_and(|status| {
        status.ending.is_none() && presence(&status.launcher) != Presence::Gone
    });
    let is_shell = seat.launch.as_ref().is_some_and(|launch| launch.is_shell);
    let standing = seat.standing_of_launch();
    let shown = status.as_ref().and_then(|status| status.token.as_ref());
    let takes_mail = |it| seat.launch.as_ref().is_some_and(|launch| launch.takes_mail(it, shown));
    let is_wanted = || {
        let should_run = session.existing_rig(&seat.address.rig)?.should_run;
        Ok::<_, Error>(should_run && !seat.is_parked && !seat.is_dropped)
    };
    Ok(Whereabouts::Away(match standing {
        Some(it) if is_running && takes_mail(it) => return Ok(Whereabouts::Present),
        Some(it) if is_running && it.is_dialog() && shown.is_none() => Reason::Dialog,
        _ if is_running && (is_shell || standing.is_some()) => Reason::NeedsAttention,
        _ if is_running => Reason::Starting,
        _ if !is_wanted()? => Reason::Stopped,
        // Its launch is on record, or about to be, and its launcher has yet to speak.
        None if status.is_none() && is_being_changed(session, &seat.address.rig) => {
            Reason::Starting
        }
        _ => Reason::Exited,
    }))
}

fn is_being_changed(session: &Session, rig: &RigName) -> bool {
    rig_home::Lock::is_held(&session.home.rig_lock(rig))
}
