//! Turns a launch's start-up steps into messages, and closes those of the launch before it.

use rig_model::{Address, Occasion, StartupStep};
use rig_store::mail::{MessageKind, MessageRecord, MessageStatus, NewMessage};
use rig_store::{LaunchRecord, Purpose, Store};

use crate::post::random_word;
use crate::reason::marked;
use crate::text::visible;
use crate::{MailError, Reason, Sender, custody};

pub fn post_startup(
    store: &Store,
    to: &Address,
    steps: &[StartupStep],
    launch: &LaunchRecord,
) -> Result<(), MailError> {
    if launch.is_shell {
        return Ok(());
    }
    custody::settle_sent_elsewhere(store, to, launch)?;
    custody::reopen_lost(store, to)?;
    let is_agent = launch.place.is_some();
    // A terminal is always launched afresh, so its first run is what counts as its fresh start.
    let is_restore = match launch.purpose {
        Purpose::Resume { .. } => true,
        Purpose::Fresh { .. } => !is_agent && store.seat(to)?.is_some_and(|seat| seat.has_run),
    };
    let occasion = if is_restore { Occasion::Restore } else { Occasion::FreshStart };
    let due: Vec<_> = names(steps)
        .into_iter()
        .zip(steps)
        .filter(|(_, step)| step.applies_on.contains(&occasion))
        .collect();

    for old in store.waiting_messages(to)?.iter().filter(|message| message.launch.is_some()) {
        let is_due_again = due.iter().any(|(name, _)| old.id.starts_with(name));
        // Kept under the new launch, which is the one that `ps` reports on.
        let carried = MessageRecord { launch: Some(launch.id.clone()), ..old.clone() };
        match (is_due_again, old.handover.is_some()) {
            (true, false) => store.delete_message(old.number)?,
            (false, false) => {
                store.update_message(&marked(
                    &carried,
                    MessageStatus::Failed,
                    Some(Reason::Missed),
                ))?;
            }
            (true, true) if !old.is_once => store.delete_message(old.number)?,
            // The courier looks for it in the transcript, and never sends it again.
            (_, true) => drop(store.update_message(&carried)?),
        }
    }

    for (name, step) in due {
        let id = if step.is_idempotent { format!("{name}-{}", &random_word()[..6]) } else { name };
        // One that may run once only is spent when it is handed over, and not before.
        if let Some(unspent) = store.message(to, &id)?.filter(|old| old.handover.is_none()) {
            store.delete_message(unspent.number)?;
        }
        let (kind, text) = match (is_agent, step.is_slash_command, visible(&step.text)) {
            (false, _, text) => (MessageKind::Raw, text),
            (true, false, text) => (MessageKind::Message, text),
            (true, true, text) => {
                (MessageKind::SlashCommand, format!("/{}", text.trim().trim_start_matches('/')))
            }
        };
        store.add_message(NewMessage {
            to,
            id: &id,
            kind,
            sender: &Sender::Rig.to_string(),
            stamp: &random_word(),
            launch: Some(&launch.id),
            is_once: !step.is_idempotent,
            text: &text,
            original: Some(step.text.as_str()).filter(|original| *original != text),
        })?;
    }
    Ok(())
}

/// A name for each step that stays the same when others are added or moved.
fn names(steps: &[StartupStep]) -> Vec<String> {
    let name = |(index, step): (usize, &StartupStep)| {
        let twins = steps[..index].iter().filter(|earlier| earlier.text == step.text).count();
        let hash = blake3::hash(format!("{twins} {}", step.text).as_bytes());
        format!("startup-{}", &hash.to_hex()[..8])
    };
    steps.iter().enumerate().map(name).collect()
}
