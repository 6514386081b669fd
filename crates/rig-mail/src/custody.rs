//! A message's text is kept for as long as it may have to be sent again. `delivered` means that
//! the transcript has it, and a transcript can lose its end, so the text goes only once the vault
//! has it too.

use rig_history::{Delivery, Mark};
use rig_home::Home;
use rig_model::Address;
use rig_store::mail::{MessageRecord, MessageStatus};
use rig_store::{LaunchRecord, Purpose, Store, StoreError};

use crate::handover::{Destination, Handover};
use crate::reason::marked;
use crate::{MailError, Reason};

/// Drops the texts that the vault has. Tells whether none is left to wait for.
pub(crate) fn release_vaulted(store: &Store, to: &Address) -> Result<bool, StoreError> {
    let unvaulted = store.unvaulted_messages(to)?;
    // A vault that cannot be read has nothing for sure. The recorder reports that trouble.
    let is_safe = |message: &&MessageRecord| is_in_vault(store.home(), message).unwrap_or(false);
    let safe: Vec<_> = unvaulted.iter().filter(is_safe).collect();
    if !safe.is_empty() {
        store.transaction(|| safe.iter().try_for_each(|it| store.drop_message_text(it.number)))?;
    }
    Ok(safe.len() == unvaulted.len())
}

fn is_in_vault(home: &Home, message: &MessageRecord) -> Result<bool, MailError> {
    let Some(handover) = Handover::of(message) else { return Ok(false) };
    let Some(conversation) = handover.conversation(home) else { return Ok(false) };
    // In this order: a file that is cut back to the vault's copy is all in the vault too.
    Ok(conversation.is_all_in_vault()? && handover.find(home, message, None)?.0 == Delivery::Sent)
}

/// Before a launch: what was delivered, and is now in neither transcript nor vault, waits again.
pub(crate) fn reopen_lost(store: &Store, to: &Address) -> Result<(), StoreError> {
    release_vaulted(store, to)?;
    for message in store.unvaulted_messages(to)? {
        let found = Handover::of(&message).map(|it| it.find(store.home(), &message, None));
        // Where the files cannot be read, the next launch looks again.
        if matches!(found, Some(Ok((Delivery::Absent | Delivery::Queued, _)))) {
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
    let (Purpose::Resume { token }, Some(place)) = (&launch.purpose, &launch.place) else {
        return Ok(());
    };
    let (runtime, config_dir) = (launch.runtime.clone(), place.config_dir.clone());
    let conversation = Some(Destination { runtime, config_dir, token: token.clone() });
    let handover = Handover { launch: launch.id.clone(), to: conversation, mark: Mark::default() };
    let waiting = store.waiting_messages(to)?;
    for message in waiting
        .iter()
        .filter(|it| it.handover.is_none() && it.launch.is_none() && it.kind.has_envelope())
    {
        // Mail goes in order, so as a rule the conversation is searched only once.
        let Ok((Delivery::Sent, at)) = handover.find(store.home(), message, None) else { break };
        store.update_message(&at.noted_on(marked(message, MessageStatus::Delivered, None)))?;
    }
    Ok(())
}

/// Makes a failed message wait again, under its own id and in its sender's name.
pub fn resend(store: &Store, message: &MessageRecord) -> Result<(), MailError> {
    let MessageRecord { id, status, .. } = message.clone();
    if status != MessageStatus::Failed {
        Err(MailError::NotFailed { id, status })
    } else if message.launch.is_some() {
        Err(MailError::StartupStep { id, to: message.to.clone() })
    } else if store.reopen_message(message.number)? {
        Ok(())
    } else {
        Err(MailError::TextGone { id, status })
    }
}

/// For mail that was recovered from an old copy, and may have gone out since that was made.
pub fn settle_by_transcripts(store: &Store, to: &Address) -> Result<(), StoreError> {
    // A launch that is not on record has ended, and any id of its own will do for it.
    let launch = store.seat(to)?.and_then(|seat| seat.launch);
    let launch = launch.map_or_else(|| uuid::Uuid::new_v4().into(), |launch| launch.id);
    let mut conversations = Vec::new();
    for token in store.conversations_of(to)? {
        conversations.extend(store.conversation(&token)?.map(|it| Destination {
            runtime: it.runtime,
            config_dir: it.place.config_dir,
            token,
        }));
    }
    let anywhere = Handover { launch, to: None, mark: Mark::default() };
    for message in store.waiting_messages(to)? {
        let found = message.kind.has_envelope();
        let found = found.then(|| anywhere.find(store.home(), &message, &conversations).ok());
        store.update_message(&match found.flatten() {
            Some((Delivery::Absent, _)) => continue,
            Some((Delivery::Queued, at)) => {
                at.noted_on(marked(&message, MessageStatus::Queued, None))
            }
            Some((Delivery::Sent, at)) => {
                at.noted_on(marked(&message, MessageStatus::Delivered, None))
            }
            // Nothing can say whether it went out, and twice may be worse than never.
            None => marked(&message, MessageStatus::Failed, Some(Reason::Interrupted)),
        })?;
    }
    Ok(())
}
