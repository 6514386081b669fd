//! Keeps a crash, or a restored copy of the state, from losing a message or sending it twice.
//!
//! `delivered` means that the transcript has a message, but a transcript can lose its end. So the
//! message's text is kept until the vault has it too.

use rig_history::PromptStatus;
use rig_home::Home;
use rig_model::Address;
use rig_model::mail::{MessageStatus, Reason};
use rig_store::mail::MessageRecord;
use rig_store::{LaunchPurpose, LaunchRecord, Store, StoreError};

use crate::dispatch::{Destination, Dispatch};
use crate::error::MailError;
use crate::status::with_status;

/// Drops the text of each delivered message that the vault has. Returns whether that was all of them.
pub fn drop_vaulted_texts(store: &Store, to: &Address) -> Result<bool, StoreError> {
    let delivered = store.delivered_messages_with_text(to)?;
    // A vault that cannot be read proves nothing. The recorder reports that error.
    let is_safe = |message: &&MessageRecord| is_in_vault(store.home(), message).unwrap_or(false);
    let safe: Vec<_> = delivered.iter().filter(is_safe).collect();
    if !safe.is_empty() {
        store.transaction(|| safe.iter().try_for_each(|it| store.drop_message_text(it.number)))?;
    }
    Ok(safe.len() == delivered.len())
}

fn is_in_vault(home: &Home, message: &MessageRecord) -> Result<bool, MailError> {
    let Some(dispatch) = Dispatch::of(message) else { return Ok(false) };
    let Some(conversation) = dispatch.conversation(home) else { return Ok(false) };
    // The search comes second, since a file that was cut short is also all in the vault.
    Ok(conversation.is_all_in_vault()?
        && dispatch.search(home, message, None)?.0 == PromptStatus::Sent)
}

/// Before a launch: what was delivered, and is now in neither transcript nor vault, waits again.
pub(crate) fn reopen_lost(store: &Store, to: &Address) -> Result<(), StoreError> {
    drop_vaulted_texts(store, to)?;
    for message in store.delivered_messages_with_text(to)? {
        let found = Dispatch::of(&message).map(|it| it.search(store.home(), &message, None));
        // Where the files cannot be read, the next launch looks again.
        if matches!(found, Some(Ok((PromptStatus::Absent | PromptStatus::Queued, _)))) {
            store.reopen_message(message.number)?;
        }
    }
    Ok(())
}

/// Before a resume: a copy of this home may have given the conversation the same waiting mail.
pub(crate) fn settle_sent_elsewhere(
    store: &Store,
    to: &Address,
    launch: &LaunchRecord,
) -> Result<(), StoreError> {
    let LaunchPurpose::Resume { token } = &launch.purpose else { return Ok(()) };
    let Some(destination) = Destination::in_launch(launch, token) else { return Ok(()) };
    let dispatch = Dispatch::at_start(&launch.id, Some(&destination));
    let mut waiting = store.waiting_messages(to)?;
    waiting.retain(|it| it.handover.is_none() && it.launch.is_none() && it.kind.has_envelope());
    for message in &waiting {
        // Mail goes in order, so the first that is not found ends the search.
        let Ok((PromptStatus::Sent, at)) = dispatch.search(store.home(), message, None) else {
            break;
        };
        store.update_message(&at.attach_to(with_status(
            message,
            MessageStatus::Delivered,
            None,
        )))?;
    }
    Ok(())
}

/// For mail that was recovered from an old copy, and may have gone out since that was made.
pub fn settle_by_transcripts(store: &Store, to: &Address) -> Result<(), StoreError> {
    // If no launch is stored, the one that sent the mail has ended, and any unused id says so.
    let launch = store.seat(to)?.and_then(|seat| seat.launch);
    let launch = launch.map_or_else(|| uuid::Uuid::new_v4().into(), |launch| launch.id);
    let mut conversations = Vec::new();
    for token in store.conversations_of(to)? {
        conversations.extend(store.conversation(&token)?.map(|it| Destination {
            runtime: it.runtime,
            config_dir: it.location.config_dir,
            token,
        }));
    }
    let dispatch = Dispatch::at_start(&launch, None);
    for message in &store.waiting_messages(to)? {
        let found = if message.kind.has_envelope() {
            dispatch.search(store.home(), message, &conversations).ok()
        } else {
            None
        };
        store.update_message(&match found {
            Some((PromptStatus::Absent, _)) => continue,
            Some((PromptStatus::Queued, at)) => {
                at.attach_to(with_status(message, MessageStatus::Queued, None))
            }
            Some((PromptStatus::Sent, at)) => {
                at.attach_to(with_status(message, MessageStatus::Delivered, None))
            }
            // Nothing can say whether it went out, and sending it twice may be worse than never.
            None => with_status(message, MessageStatus::Failed, Some(Reason::Interrupted)),
        })?;
    }
    Ok(())
}
