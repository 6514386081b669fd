//! The ways to open the database.

use std::path::PathBuf;
use std::time::Duration;

use rig_home::Home;
use rusqlite::{Connection, OpenFlags};

use crate::error::{Result, StoreError};
use crate::store::Store;

const BUSY_POLL: Duration = Duration::from_millis(2);
/// How long to wait for another writer.
const BUSY_DEADLINE: Duration = Duration::from_secs(10);

impl Store {
    /// Opens the database, creating or migrating it if need be.
    pub fn open(home: &Home) -> Result<Self> {
        home.create()?;
        Self::connect(home, home.database(), OpenFlags::SQLITE_OPEN_CREATE)
    }

    /// For a process that outlives the command that started it, and must not recreate a deleted home.
    pub fn open_existing(home: &Home) -> Result<Self> {
        Self::connect(home, home.database(), OpenFlags::empty())
    }

    /// As [`Store::open`], but a home that does not exist reads as empty and is not created.
    pub fn open_or_empty(home: &Home) -> Result<Self> {
        let exists = !matches!(home.database().try_exists(), Ok(false));
        Self::connect(
            home,
            if exists { home.database() } else { PathBuf::from(":memory:") },
            OpenFlags::empty(),
        )
    }

    /// Opens the database without migrating it, and refuses every change. `None` if there is none.
    pub fn open_read_only(home: &Home) -> Result<Option<Self>> {
        if matches!(home.database().try_exists(), Ok(false)) {
            return Ok(None);
        }
        // With SQLite's own read-only flag, its log files would be left behind on closing.
        let store = Self::connect_without_migrating(home, home.database(), OpenFlags::empty())?;
        store.batch("PRAGMA query_only = ON")?;
        if store.version()? == 0 { Ok(None) } else { Ok(Some(store)) }
    }

    /// A read-only copy of the database in memory. Unlike the other ways to open it, this works on
    /// a full disk.
    pub fn read_into_memory(home: &Home) -> Result<Self> {
        let stored = Self::connect_bare(home, home.database(), OpenFlags::SQLITE_OPEN_READ_WRITE)?;
        // A connection that has the file to itself keeps the log's index in memory, not in a file.
        stored.batch("PRAGMA locking_mode = EXCLUSIVE")?;
        let mut connection = stored.checked(Connection::open_in_memory())?;
        stored.version()?;
        let copied = rusqlite::backup::Backup::new(&stored.connection, &mut connection)
            .and_then(|backup| backup.run_to_completion(i32::MAX, BUSY_POLL, None));
        stored.checked(copied)?;
        let copy =
            Self { connection, path: home.database(), home: home.clone(), has_migrated: false };
        copy.apply_steps(copy.version()?)?;
        copy.batch("PRAGMA query_only = ON")?;
        Ok(copy)
    }

    pub(crate) fn connect(home: &Home, path: PathBuf, flags: OpenFlags) -> Result<Self> {
        let store = Self::connect_without_migrating(home, path, flags)?;
        Ok(Self { has_migrated: store.migrate()?, ..store })
    }

    /// Reads nothing yet, so it works on a damaged file too.
    pub(crate) fn connect_bare(home: &Home, path: PathBuf, flags: OpenFlags) -> Result<Self> {
        let flags = flags | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        let failure = |error| StoreError::new(&path, error);
        let mut connection = Connection::open_with_flags(&path, flags).map_err(failure)?;
        connection.busy_handler(Some(wait_for_writer)).map_err(failure)?;
        Ok(Self { connection, path, home: home.clone(), has_migrated: false })
    }

    pub(crate) fn connect_without_migrating(
        home: &Home,
        path: PathBuf,
        flags: OpenFlags,
    ) -> Result<Self> {
        let store = Self::connect_bare(home, path, flags | OpenFlags::SQLITE_OPEN_READ_WRITE)?;
        // On macOS a plain sync stops at the drive's cache. Other systems ignore these two.
        store.batch("PRAGMA fullfsync = ON; PRAGMA checkpoint_fullfsync = ON")?;
        store.batch(
            "PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON",
        )?;
        Ok(store)
    }
}

/// SQLite's own handler backs off to 100 ms, which starves one of several short writers.
pub(crate) fn wait_for_writer(tries: i32) -> bool {
    std::thread::sleep(BUSY_POLL);
    BUSY_POLL * tries.unsigned_abs() < BUSY_DEADLINE
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_commit_is_flushed_through_the_drives_cache() {
        let folder = tempfile::tempdir().unwrap();
        let home = Home::new(folder.path().join("state"), folder.path().join("config"));
        let store = Store::open(&home).unwrap();
        let settings = ["synchronous", "fullfsync", "checkpoint_fullfsync"].map(|name| {
            store.connection.pragma_query_value(None, name, |row| row.get::<_, i64>(0)).unwrap()
        });
        assert_eq!(settings, [2, 1, 1]);
    }
}
