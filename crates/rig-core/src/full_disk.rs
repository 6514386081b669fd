//! What lets a person look at a team, stop it and tidy up while the disk is full.

use std::collections::BTreeSet;
use std::path::Path;

use rig_home::{Home, RESERVE_BYTES, may_lack_room};
use rig_host::process::{free_space, is_short_of_room};
use rig_store::{Store, StoreError};

use crate::{Error, Orchestrator};

impl Orchestrator {
    /// For a command that reads once and ends. On a full disk it has the database as it is now.
    pub fn open_to_read(home: Home) -> Result<Self, Error> {
        // Reading needs no free block, but SQLite's log file needs an inode, which the reserve has.
        let store =
            home.drawing_on_reserve(|| or_from_memory(&home, Store::open_or_empty(&home)))?;
        Ok(Self::new(home, store))
    }

    /// For a command that helps a full disk, and so may use the reserve.
    pub fn open_on_reserve(home: Home) -> Result<Self, Error> {
        let store = or_from_memory(&home, home.drawing_on_reserve(|| Store::open_or_empty(&home)))?;
        Ok(Self::new(home, store))
    }

    /// Refills the reserve, unless that would take the last room from the seats.
    pub fn keep_reserve(&self) {
        if free_space(self.home.root()).is_ok_and(|free| free >= 2 * RESERVE_BYTES)
            && !is_short_of_room(self.home.root())
            && let Err(error) = self.home.refill_reserve()
        {
            tracing::warn!(%error, "the reserve was not refilled");
        }
    }

    /// Whether this error is the work of a full disk, and not of a read-only one.
    pub(crate) fn is_out_of_room(&self, error: &Error) -> bool {
        may_lack_room(error) && is_short_of_room(self.home.root())
    }

    /// A warning if `RIG_HOME`, or a folder in which a runtime keeps conversations, has no room.
    pub(crate) fn full_disk_warning<'a>(
        &'a self,
        config_dirs: impl Iterator<Item = &'a Path>,
    ) -> Option<String> {
        let mut folders = [self.home.root()].into_iter().chain(BTreeSet::from_iter(config_dirs));
        let full = folders.find(|folder| is_short_of_room(folder))?;
        Some(format!(
            "the disk that holds {} is full, so new turns may be lost; free some space",
            full.display()
        ))
    }
}

fn or_from_memory(home: &Home, opened: Result<Store, StoreError>) -> Result<Store, StoreError> {
    match opened {
        Err(error) if may_lack_room(&error) => Store::read_into_memory(home).or(Err(error)),
        opened => opened,
    }
}
