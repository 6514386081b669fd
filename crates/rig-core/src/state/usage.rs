//! How much is stored, and removing what is not needed.

use std::path::Path;
use std::time::Duration;

use rig_api::{Collected, StateClass, StatePart, StateUsage};
use rig_home::{Lock, entries, remove};
use rig_model::RigName;

use super::names_in;
use crate::config::retention::retention_bounds;
use crate::disk::keep_reserve;
use crate::error::Result;
use crate::retention::prune;
use crate::session::Session;

/// No command works on a temporary file for this long.
const ABANDONED: Duration = Duration::from_secs(24 * 3600);

fn size_of(path: &Path) -> u64 {
    let found =
        walkdir::WalkDir::new(path).into_iter().filter_map(|entry| entry.ok()?.metadata().ok());
    found.filter(|it| it.is_file()).map(|file| file.len()).sum()
}

/// Worktrees are the user's work, and are not counted.
pub(crate) fn usage(session: &Session) -> Result<StateUsage> {
    let home = &session.home;
    let database: u64 = ["db", "db-wal", "db-shm"]
        .map(|it| size_of(&home.database().with_extension(it)))
        .iter()
        .sum();
    let aside: u64 =
        names_in(&home.vaults())?.iter().map(|token| size_of(&home.vault_aside(token))).sum();
    let indexes = session.store.rebuildable_bytes()?;
    let parts = [
        (StateClass::Persistent, "database", database.saturating_sub(indexes)),
        (StateClass::Persistent, "vault", size_of(&home.vaults()).saturating_sub(aside)),
        (StateClass::Persistent, "receipts", size_of(&home.receipts())),
        (StateClass::Persistent, "backups", size_of(&home.backups())),
        (StateClass::Persistent, "set_aside", aside + size_of(&home.databases_aside())),
        (StateClass::Persistent, "mail_files", size_of(&home.mail_files())),
        (StateClass::Persistent, "turn_logs", size_of(&home.turn_logs())),
        (StateClass::Rebuildable, "indexes", indexes),
        (StateClass::Rebuildable, "rosters", size_of(&home.rosters())),
        (StateClass::Rebuildable, "spare", size_of(&home.spare())),
        (StateClass::Discardable, "run", size_of(&home.run())),
        (StateClass::Discardable, "logs", size_of(&home.logs())),
        (StateClass::Discardable, "reserve", size_of(&home.reserve())),
    ];
    Ok(StateUsage {
        home: home.root().to_owned(),
        total_bytes: parts.iter().map(|part| part.2).sum(),
        parts: parts
            .map(|(class, name, bytes)| StatePart { class, name: name.to_owned(), bytes })
            .into(),
        bounds: retention_bounds(home)?,
        config_file: home.config_file(),
    })
}

pub(crate) fn collect_garbage(session: &Session) -> Result<Collected> {
    let home = &session.home;
    let stored =
        || usage(session).map(|it| it.total_bytes.saturating_sub(size_of(&home.reserve())));
    let before = stored()?;
    let removed = prune(session)?;
    for rig in names_in::<RigName>(&home.receipts())? {
        // What a deletion that was cut short left. An `up` that is making the rig holds its lock.
        if let Some(_lock) = Lock::acquire(&home.rig_lock(&rig), Duration::ZERO)?
            && session.store.rig(&rig)?.is_none()
        {
            let folders = [home.rig_receipts(&rig), home.rig_run(&rig), home.rig_turn_logs(&rig)];
            folders.iter().try_for_each(|it| remove(it))?;
        }
    }
    for path in entries(&home.backups())?.into_iter().chain(entries(&home.vaults())?) {
        let is_staged =
            path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
        let age =
            path.metadata().and_then(|it| it.modified()).ok().and_then(|it| it.elapsed().ok());
        if is_staged && age > Some(ABANDONED) {
            remove(&path)?;
        }
    }
    home.retry_with_reserve(|| session.store.compact())?;
    keep_reserve(session);
    Ok(Collected { removed, freed_bytes: before.saturating_sub(stored()?) })
}
