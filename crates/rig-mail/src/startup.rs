//! Turns a launch's start-up steps into messages, and settles those left by the launch before it.

use rig_model::mail::{MessageKind, MessageStatus, Reason};
use rig_model::{Address, LaunchId, Occasion, StartupStep};
use rig_store::mail::{MessageRecord, NewMessage};
use rig_store::{LaunchPurpose, LaunchRecord, Store, StoreError};

use crate::error::MailError;
use crate::post::random_hex;
use crate::recovery;
use crate::sender::Sender;
use crate::status::with_status;
use crate::text::visible;

/// Call it once for each launch, before its pane is opened.
pub fn post_startup(
    store: &Store,
    to: &Address,
    steps: &[StartupStep],
    launch: &LaunchRecord,
) -> Result<(), MailError> {
    if launch.is_repair_shell() {
        return Ok(());
    }
    recovery::settle_sent_elsewhere(store, to, launch)?;
    recovery::reopen_lost(store, to)?;
    let is_agent = launch.location.is_some();
    // A terminal is always launched afresh, so only its first run counts as its fresh start.
    let is_restore = match launch.purpose {
        LaunchPurpose::Resume { .. } => true,
        LaunchPurpose::Fresh { .. } => {
            !is_agent && store.seat(to)?.is_some_and(|seat| seat.has_run)
        }
    };
    let occasion = if is_restore { Occasion::Restore } else { Occasion::FreshStart };
    let mut due: Vec<_> = stable_names(steps).into_iter().zip(steps).collect();
    due.retain(|(_, step)| step.applies_on.contains(&occasion));

    for old in store.waiting_messages(to)?.iter().filter(|message| message.launch.is_some()) {
        let is_due_again = due.iter().any(|(name, _)| old.id.starts_with(name));
        carry_over(store, old, is_due_again, &launch.id)?;
    }
    for (name, step) in due {
        let id = if step.is_idempotent { format!("{name}-{}", &random_hex()[..6]) } else { name };
        // A step that may run only once is used up when a runtime is given it, and not before.
        if let Some(unsent) = store.message(to, &id)?.filter(|old| old.handover.is_none()) {
            store.delete_message(unsent.number)?;
        }
        let text = visible(&step.text);
        let (kind, text) = if !is_agent {
            (MessageKind::Raw, text)
        } else if step.is_slash_command {
            (MessageKind::SlashCommand, format!("/{}", text.trim().trim_start_matches('/')))
        } else {
            (MessageKind::Message, text)
        };
        store.add_message(NewMessage {
            to,
            id: &id,
            kind,
            sender: &Sender::Rig.to_string(),
            stamp: &random_hex(),
            launch: Some(&launch.id),
            is_once: !step.is_idempotent,
            text: &text,
            original: Some(step.text.as_str()).filter(|original| *original != text),
        })?;
    }
    Ok(())
}

/// Deletes, fails or keeps a step that an earlier launch left waiting.
fn carry_over(
    store: &Store,
    old: &MessageRecord,
    is_due_again: bool,
    launch: &LaunchId,
) -> Result<(), StoreError> {
    let was_sent = old.handover.is_some();
    if is_due_again && !(was_sent && old.is_once) {
        return store.delete_message(old.number);
    }
    // It moves to the new launch, which is the one that `ps` reports on.
    let mut carried = MessageRecord { launch: Some(launch.clone()), ..old.clone() };
    // If it was sent, the courier looks for it in the transcript, and never sends it again.
    if !was_sent {
        carried = with_status(&carried, MessageStatus::Failed, Some(Reason::Missed));
    }
    store.update_message(&carried).map(drop)
}

/// A name for each step that stays the same when others are added or moved.
fn stable_names(steps: &[StartupStep]) -> Vec<String> {
    let name = |(index, step): (usize, &StartupStep)| {
        let repeats = steps[..index].iter().filter(|earlier| earlier.text == step.text).count();
        let hash = blake3::hash(format!("{repeats} {}", step.text).as_bytes());
        format!("startup-{}", &hash.to_hex()[..8])
    };
    steps.iter().enumerate().map(name).collect()
}
