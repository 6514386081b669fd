//! Keeps what is stored within its bounds. Bounds are counts, never ages, since clocks jump.

use std::cmp::Reverse;
use std::num::NonZeroU32;
use std::path::{Path, PathBuf};
use std::time::Duration;

use rig_home::{ConfigError, Home, Lock, crash_point, entries, remove};
use rig_model::{Explain, RigName, Token};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Error, Orchestrator};

/// A bound that was lowered is reached over several commands, so that none of them is slow.
const AT_ONCE: u32 = 8;

/// The `[retention]` section of the config file.
#[derive(Debug, Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all(serialize = "camelCase"))]
pub struct Bounds {
    /// For each rig, of each kind.
    pub snapshots: NonZeroU32,
    /// For each rig, with their receipts and packets.
    pub attempts: NonZeroU32,
    /// Of the database.
    pub backups: NonZeroU32,
    /// In the journal.
    pub events: NonZeroU32,
    /// Damaged files that were replaced: for each conversation, and of the database.
    pub set_aside: NonZeroU32,
    /// For each seat.
    pub former_conversations: u32,
}

impl Default for Bounds {
    fn default() -> Self {
        let [snapshots, attempts, backups, events, set_aside] =
            [50, 100, 5, 10_000, 5].map(|count| NonZeroU32::new(count).unwrap_or(NonZeroU32::MIN));
        Self { snapshots, attempts, backups, events, set_aside, former_conversations: 50 }
    }
}

impl Bounds {
    pub fn of(home: &Home) -> Result<Self, ConfigError> {
        home.config("retention")
    }
}

/// How many of each were removed.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Pruned {
    pub snapshots: usize,
    pub attempts: usize,
    pub backups: usize,
    pub events: usize,
    pub definitions: usize,
    pub set_aside: usize,
    pub former_conversations: usize,
}

impl Orchestrator {
    /// Called with the rig locked, after each attempt and each snapshot. Gives warnings, and never fails them.
    pub(crate) fn tidy(&self, rig: &RigName) -> Vec<String> {
        let warning =
            |what: &str, error: &dyn Explain| format!("{what}: {error}. {}", error.hint());
        let roster = self.store.keep_roster(rig).err();
        let roster = roster.map(|it| warning("the roster for a recovery was not written", &it));
        let prune = || {
            let (bounds, pruned) = (self.bounds()?, &mut Pruned::default());
            self.prune_rig(rig, &bounds, AT_ONCE, pruned)?;
            self.prune_shared(&bounds, AT_ONCE, pruned)
        };
        roster
            .into_iter()
            .chain(prune().err().map(|it| warning("old state was not removed", &it)))
            .collect()
    }

    /// Brings everything within its bounds at once.
    pub fn prune(&self) -> Result<Pruned, Error> {
        let (bounds, mut pruned) = (self.bounds()?, Pruned::default());
        // Deleting a row takes room too.
        self.home.drawing_on_reserve(|| self.prune_all(&bounds, &mut pruned))?;
        Ok(pruned)
    }

    fn prune_all(&self, bounds: &Bounds, pruned: &mut Pruned) -> Result<(), Error> {
        for rig in self.store.rigs()? {
            let _lock = self.lock(&rig.name)?;
            pruned.snapshots += self.store.prune_corrupt_snapshots(&rig.name)?;
            self.prune_rig(&rig.name, bounds, u32::MAX, pruned)?;
            // After a recovery, receipts may be on disk without an attempt on record.
            let mut on_disk = numbered(&self.home.rig_receipts(&rig.name))?;
            for (id, folder) in on_disk.split_off(on_disk.len().min(bounds.attempts.get() as usize))
            {
                if self.store.attempt(rig_model::AttemptId(id))?.is_none() {
                    remove(&folder)?;
                    pruned.attempts += 1;
                }
            }
        }
        self.prune_shared(bounds, u32::MAX, pruned)?;
        for conversation in self.store.conversations()? {
            pruned.set_aside += self.prune_set_aside(&conversation.token, bounds)?;
        }
        let databases = numbered(&self.home.databases_aside())?.into_iter().map(|it| it.1);
        pruned.set_aside += remove_beyond(databases, bounds.set_aside)?;
        Ok(())
    }

    fn bounds(&self) -> Result<Bounds, Error> {
        Bounds::of(&self.home).map_err(|error| Error::Caused(Box::new(error)))
    }

    fn prune_rig(
        &self,
        rig: &RigName,
        bounds: &Bounds,
        most: u32,
        pruned: &mut Pruned,
    ) -> Result<(), Error> {
        pruned.snapshots += self.store.prune_snapshots(rig, bounds.snapshots.get())?;
        let attempts = self.store.old_attempts(rig, bounds.attempts.get(), most)?;
        // Rows first: a receipt on record without its files would read as tampered with.
        pruned.attempts += self.store.delete_attempts(&attempts)?;
        for attempt in attempts {
            crash_point("prune.attempts_deleted");
            remove(&self.home.attempt(rig, attempt))?;
        }
        for token in self.store.conversations_only_of(rig)? {
            pruned.set_aside += self.prune_set_aside(&token, bounds)?;
        }
        Ok(())
    }

    fn prune_shared(&self, bounds: &Bounds, most: u32, pruned: &mut Pruned) -> Result<(), Error> {
        pruned.events += self.store.prune_events(bounds.events.get())?;
        pruned.definitions += self.store.prune_definitions()?;
        let backups = rig_store::upkeep::backups(&self.home)?.into_iter().map(|it| it.1);
        pruned.backups += remove_beyond(backups, bounds.backups)?;
        let old = || self.store.old_conversations(bounds.former_conversations);
        for token in old()?.into_iter().take(most as usize) {
            let free = |lock: PathBuf| Lock::acquire(&lock, Duration::ZERO);
            let locks =
                (free(self.home.conversation_lock(&token))?, free(self.home.vault_lock(&token))?);
            // A seat may have gone back to it before the locks were taken.
            if matches!(locks, (Some(_), Some(_))) && old()?.contains(&token) {
                remove(&self.home.vault(&token))?;
                crash_point("prune.vault_removed");
                self.store.delete_conversation(&token)?;
                pruned.former_conversations += 1;
            }
        }
        Ok(())
    }

    fn prune_set_aside(&self, token: &Token, bounds: &Bounds) -> Result<usize, Error> {
        let mut files = entries(&self.home.vault_aside(token))?;
        files.sort_by_cached_key(|file| Reverse(file.metadata().and_then(|it| it.modified()).ok()));
        remove_beyond(files.into_iter(), bounds.set_aside)
    }
}

/// The entries of a folder that are named by a number, highest first.
pub fn numbered(folder: &Path) -> Result<Vec<(i64, PathBuf)>, Error> {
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
