//! A database that is put together out of sight, and then takes the place of a broken one.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use rig_home::{At, Home, crash_point, create_private_dir, remove, sync_dir};
use rig_model::{Address, AttemptId, SnapshotId};
use rusqlite::{OpenFlags, params};

use super::{Roster, backups};
use crate::column::Text;
use crate::seats::key;
use crate::{Result, Store, StoreError};

#[must_use = "a draft changes nothing until it is installed"]
pub struct Draft {
    pub store: Store,
    /// When the backup that it began as was taken. `None` if there is no sound one.
    pub backup: Option<Timestamp>,
    /// The newer backups that were damaged too.
    pub skipped: Vec<PathBuf>,
}

impl Draft {
    /// Begins with the newest sound backup, or else with nothing. The caller makes one at a time.
    pub fn begin(home: &Home) -> Result<Self> {
        let folder = home.databases_aside().join("draft");
        let open = |backup: Option<&Path>| {
            remove(&folder)?;
            create_private_dir(&folder)?;
            let path = folder.join("rig.db");
            if let Some(backup) = backup {
                fs::copy(backup, &path).at("copy", backup)?;
            }
            let store = Store::connect(home, path, OpenFlags::SQLITE_OPEN_CREATE)?;
            store.verify().map(|()| store)
        };
        let mut skipped = Vec::new();
        for (taken, path) in backups(home)? {
            // SQLite takes an empty file for a new database.
            let is_empty = path.metadata().at("read", &path)?.len() == 0;
            match open(Some(&path)) {
                Ok(store) if !is_empty => return Ok(Self { store, backup: Some(taken), skipped }),
                Ok(_) | Err(StoreError::Corrupt { .. } | StoreError::Other { .. }) => {
                    skipped.push(path)
                }
                Err(error) => return Err(error),
            }
        }
        Ok(Self { store: open(None)?, backup: None, skipped })
    }

    pub fn apply(&self, roster: &Roster) -> Result<()> {
        let (store, rig) = (&self.store, &roster.team.name);
        store.save_team(&roster.team, &roster.options)?;
        store.set_should_run(rig, roster.should_run)?;
        roster.environment.iter().try_for_each(|sealed| store.set_environment(rig, sealed))?;
        // What only the backup has was removed since.
        store.execute("DELETE FROM seats WHERE rig = ? AND is_dropped", [Text(rig)])?;
        for (seat, facts) in roster.team.seats.iter().zip(&roster.seats) {
            store.execute(
                "UPDATE seats SET is_dropped = ?, is_parked = ?, has_run = ? WHERE rig = ? AND id = ?",
                params![facts.is_dropped, facts.is_parked, facts.has_run, Text(rig), Text(&seat.id)],
            )?;
        }
        Ok(())
    }

    /// Drops what the backup says of a launch that is no longer the seat's last.
    pub fn clear_launch(&self, address: &Address) -> Result<()> {
        let sql =
            "UPDATE seats SET launch = NULL, launch_notes = NULL, settled = NULL, checks = NULL,
                   surroundings = NULL WHERE rig = ? AND id = ?";
        self.store.execute(sql, key(address)).map(drop)
    }

    /// Leaves the seat no conversation that could be taken for its current one.
    pub fn clear_occupant(&self, address: &Address) -> Result<()> {
        remove(&self.store.home.occupancy(address))?;
        self.store
            .execute("UPDATE seats SET occupant = NULL WHERE rig = ? AND id = ?", key(address))?;
        self.store
            .execute("DELETE FROM occupancies WHERE rig = ? AND seat = ?", key(address))
            .map(drop)
    }

    /// Makes the next attempt and snapshot come after these.
    pub fn number_after(&self, attempt: AttemptId, snapshot: SnapshotId) -> Result<()> {
        for (table, last) in [("attempts", attempt.0), ("snapshots", snapshot.0)] {
            let sql = "UPDATE sqlite_sequence SET seq = max(seq, ?2) WHERE name = ?1";
            if self.store.execute(sql, params![table, last])? == 0 {
                self.store
                    .execute("INSERT INTO sqlite_sequence VALUES (?, ?)", params![table, last])?;
            }
        }
        Ok(())
    }

    /// Gives the folder in which the broken database is kept, if there was one.
    pub fn install(self) -> Result<Option<PathBuf>> {
        let Store { connection, path, home } = self.store;
        // Closing folds the draft's log into it.
        connection.close().map_err(|(_, error)| StoreError::new(&path, error))?;
        let (database, time) = (home.database(), Timestamp::now().as_millisecond());
        let aside = home.databases_aside().join(time.to_string());
        create_private_dir(&aside)?;
        let mut is_kept = false;
        // The database goes first: without its log it could pass for sound, and be old.
        for ending in ["db", "db-wal", "db-shm"] {
            let file = database.with_extension(ending);
            match fs::rename(&file, aside.join("rig").with_extension(ending)) {
                Err(error) if error.kind() == ErrorKind::NotFound => {}
                moved => is_kept = moved.at("move", &file).map(|()| true)?,
            }
        }
        sync_dir(&aside)?;
        crash_point("recovery.set_aside");
        fs::rename(&path, &database).at("write", &database)?;
        sync_dir(home.root())?;
        crash_point("recovery.installed");
        path.parent().into_iter().chain((!is_kept).then_some(&*aside)).try_for_each(remove)?;
        Ok(is_kept.then_some(aside))
    }
}
