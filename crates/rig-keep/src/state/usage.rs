//! How much is stored, and removing what is not needed.

use std::path::{Path, PathBuf};
use std::time::Duration;

use rig_core::Orchestrator;
use rig_core::retention::{Bounds, Pruned};
use rig_home::{Lock, entries, remove};
use rig_model::RigName;
use schemars::JsonSchema;
use serde::Serialize;

use super::names_in;
use crate::Result;

/// No command works on a draft for this long.
const ABANDONED: Duration = Duration::from_secs(24 * 3600);

rig_model::words! {
    pub enum Class {
        Persistent = "persistent",
        Rebuildable = "rebuildable",
        Discardable = "discardable",
    }
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Usage {
    pub home: PathBuf,
    pub total_bytes: u64,
    pub parts: Vec<Part>,
    pub bounds: Bounds,
    /// Where the bounds are set.
    pub config_file: PathBuf,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Part {
    pub class: Class,
    /// An open set of words.
    pub name: &'static str,
    pub bytes: u64,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Collected {
    pub removed: Pruned,
    pub freed_bytes: u64,
}

/// Such as `1.5 MiB`.
pub fn byte_size(bytes: u64) -> String {
    match (bytes.checked_ilog2().unwrap_or(0) / 10).min(4) {
        0 => format!("{bytes} B"),
        power => {
            let unit = ["KiB", "MiB", "GiB", "TiB"][power as usize - 1];
            format!("{:.1} {unit}", bytes as f64 / (1_u64 << (10 * power)) as f64)
        }
    }
}

fn size_of(path: &Path) -> u64 {
    let found =
        walkdir::WalkDir::new(path).into_iter().filter_map(|entry| entry.ok()?.metadata().ok());
    found.filter(|it| it.is_file()).map(|file| file.len()).sum()
}

/// Worktrees are the user's work, and are not counted.
pub fn usage(rigs: &Orchestrator) -> Result<Usage> {
    let home = &rigs.home;
    let database: u64 = ["db", "db-wal", "db-shm"]
        .map(|it| size_of(&home.database().with_extension(it)))
        .iter()
        .sum();
    let aside: u64 =
        names_in(&home.vaults())?.iter().map(|token| size_of(&home.vault_aside(token))).sum();
    let indexes = rigs.store.rebuildable_bytes()?;
    let parts = [
        (Class::Persistent, "database", database.saturating_sub(indexes)),
        (Class::Persistent, "vault", size_of(&home.vaults()).saturating_sub(aside)),
        (Class::Persistent, "receipts", size_of(&home.receipts())),
        (Class::Persistent, "backups", size_of(&home.backups())),
        (Class::Persistent, "set_aside", aside + size_of(&home.databases_aside())),
        (Class::Persistent, "mail_files", size_of(&home.mail_files())),
        (Class::Persistent, "turn_logs", size_of(&home.turn_logs())),
        (Class::Rebuildable, "indexes", indexes),
        (Class::Rebuildable, "rosters", size_of(&home.rosters())),
        (Class::Rebuildable, "spare", size_of(&home.spare())),
        (Class::Discardable, "run", size_of(&home.run())),
        (Class::Discardable, "logs", size_of(&home.logs())),
        (Class::Discardable, "reserve", size_of(&home.reserve())),
    ];
    Ok(Usage {
        home: home.root().to_owned(),
        total_bytes: parts.iter().map(|part| part.2).sum(),
        parts: parts.map(|(class, name, bytes)| Part { class, name, bytes }).into(),
        bounds: Bounds::of(home)?,
        config_file: home.config_file(),
    })
}

pub fn collect_garbage(rigs: &Orchestrator) -> Result<Collected> {
    let home = &rigs.home;
    let stored = || usage(rigs).map(|it| it.total_bytes.saturating_sub(size_of(&home.reserve())));
    let before = stored()?;
    let removed = rigs.prune()?;
    for rig in names_in::<RigName>(&home.receipts())? {
        // What a deletion that was cut short left. An `up` that is making the rig holds its lock.
        if let Some(_lock) = Lock::acquire(&home.rig_lock(&rig), Duration::ZERO)?
            && rigs.store.rig(&rig)?.is_none()
        {
            let folders = [home.rig_receipts(&rig), home.rig_run(&rig), home.rig_turn_logs(&rig)];
            folders.iter().try_for_each(|it| remove(it))?;
        }
    }
    for path in entries(&home.backups())?.into_iter().chain(entries(&home.vaults())?) {
        let is_draft =
            path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
        let age =
            path.metadata().and_then(|it| it.modified()).ok().and_then(|it| it.elapsed().ok());
        if is_draft && age > Some(ABANDONED) {
            remove(&path)?;
        }
    }
    home.drawing_on_reserve(|| rigs.store.compact())?;
    rigs.keep_reserve();
    Ok(Collected { removed, freed_bytes: before.saturating_sub(stored()?) })
}
