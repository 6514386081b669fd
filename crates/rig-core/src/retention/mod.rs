//! Keeps what is stored within its bounds. Bounds are counts, never ages, since clocks jump.

use std::cmp::Reverse;
use std::num::NonZeroU32;
use std::path::{Path, PathBuf};
use std::time::Duration;

use rig_api::{Pruned, RetentionBounds};
use rig_home::{Lock, crash_point, entries, remove};
use rig_model::{ConversationId, Explain, RigName};

use crate::config::retention::retention_bounds;
use crate::error::{Error, Result};
use crate::session::Session;

/// A bound that was lowered is reached over several commands, so that none of them is slow.
const MOST_PER_COMMAND: u32 = 8;

/// Called with the rig locked, after each attempt and each snapshot. A failure here is only a warning.
pub(crate) fn apply_retention(session: &Session, rig: &RigName) -> Vec<String> {
    let warning = |what: &str, error: &dyn Explain| format!("{what}: {error}. {}", error.hint());
    let roster = session.store.write_roster(rig).err();
    let roster = roster.map(|it| warning("the roster for a recovery was not written", &it));
    let prune = || {
        let (bounds, pruned) = (retention_bounds(&session.home)?, &mut Pruned::default());
        prune_rig(session, rig, &bounds, MOST_PER_COMMAND, pruned)?;
        prune_shared(session, &bounds, MOST_PER_COMMAND, pruned)
    };
    roster
        .into_iter()
        .chain(prune().err().map(|it| warning("old state was not removed", &it)))
        .collect()
}

/// Brings everything within its bounds at once.
pub(crate) fn prune(session: &Session) -> Result<Pruned, Error> {
    let (bounds, mut pruned) = (retention_bounds(&session.home)?, Pruned::default());
    // Deleting a row takes room too.
    session.home.retry_with_reserve(|| prune_all(session, &bounds, &mut pruned))?;
    Ok(pruned)
}

fn prune_all(
    session: &Session,
    bounds: &RetentionBounds,
    pruned: &mut Pruned,
) -> Result<(), Error> {
    for rig in session.store.rigs()? {
        let _lock = session.lock(&rig.name)?;
        pruned.snapshots += session.store.prune_corrupt_snapshots(&rig.name)?;
        prune_rig(session, &rig.name, bounds, u32::MAX, pruned)?;
        // After a recovery, receipts may be on disk without an attempt on record.
        let mut on_disk = numbered_entries(&session.home.rig_receipts(&rig.name))?;
        for (id, folder) in on_disk.split_off(on_disk.len().min(bounds.attempts.get() as usize)) {
            if session.store.attempt(rig_model::AttemptId(id))?.is_none() {
                remove(&folder)?;
                pruned.attempts += 1;
            }
        }
    }
    prune_shared(session, bounds, u32::MAX, pruned)?;
    for conversation in session.store.conversations()? {
        pruned.set_aside += prune_set_aside(session, &conversation.token, bounds)?;
    }
    let databases = numbered_entries(&session.home.databases_aside())?.into_iter().map(|it| it.1);
    pruned.set_aside += remove_beyond(databases, bounds.set_aside)?;
    Ok(())
}

fn prune_rig(
    session: &Session,
    rig: &RigName,
    bounds: &RetentionBounds,
    most: u32,
    pruned: &mut Pruned,
) -> Result<(), Error> {
    pruned.snapshots += session.store.prune_snapshots(rig, bounds.snapshots.get())?;
    let attempts = session.store.old_attempts(rig, bounds.attempts.get(), most)?;
    // Rows first: a receipt on record without its files would read as tampered with.
    pruned.attempts += session.store.delete_attempts(&attempts)?;
    for attempt in attempts {
        crash_point("prune.attempts_deleted");
        remove(&session.home.attempt(rig, attempt))?;
    }
    for token in session.store.conversations_only_of(rig)? {
        pruned.set_aside += prune_set_aside(session, &token, bounds)?;
    }
    Ok(())
}

fn prune_shared(
    session: &Session,
    bounds: &RetentionBounds,
    most: u32,
    pruned: &mut Pruned,
) -> Result<(), Error> {
    pruned.events += session.store.prune_events(bounds.events.get())?;
    pruned.definitions += session.store.prune_definitions()?;
    let backups = rig_store::upkeep::backups(&session.home)?.into_iter().map(|it| it.1);
    pruned.backups += remove_beyond(backups, bounds.backups)?;
    let old = || session.store.old_conversations(bounds.former_conversations);
    for token in old()?.into_iter().take(most as usize) {
        let free = |lock: PathBuf| Lock::acquire(&lock, Duration::ZERO);
        let locks =
            (free(session.home.conversation_lock(&token))?, free(session.home.vault_lock(&token))?);
        // A seat may have gone back to it before the locks were taken.
        if matches!(locks, (Some(_), Some(_))) && old()?.contains(&token) {
            remove(&session.home.vault(&token))?;
            crash_point("prune.vault_removed");
            session.store.delete_conversation(&token)?;
            pruned.former_conversations += 1;
        }
    }
    Ok(())
}

fn prune_set_aside(
    session: &Session,
    token: &ConversationId,
    bounds: &RetentionBounds,
) -> Result<usize, Error> {
    let mut files = entries(&session.home.vault_aside(token))?;
    files.sort_by_cached_key(|file| Reverse(file.metadata().and_then(|it| it.modified()).ok()));
    remove_beyond(files.into_iter(), bounds.set_aside)
}

/// The entries of a folder that are named by a number, highest first.
pub(crate) fn numbered_entries(folder: &Path) -> Result<Vec<(i64, PathBuf)>, Error> {
    let number = |path: PathBuf| Some((path.file_name()?.to_str()?.parse().ok()?, path));
    let mut found: Vec<_> = entries(folder)?.into_iter().filter_map(number).collect();
    found.sort_by(|a, b| b.cmp(a));
    Ok(found)
}

fn remove_beyond(
    newest_first: impl Iterator<Item = PathBuf>,
    keep: NonZeroU32,
) -> Result<usize, Error> {
    let mut old = newest_first.skip(keep.get() as usize);
    Ok(old.try_fold(0, |count, path| remove(&path).map(|()| count + 1))?)
}

#[cfg(test)]
mod tests;
