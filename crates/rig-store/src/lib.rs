//! The snapshot repository: one SQLite database in WAL mode. All SQL is in this crate.

mod attempts;
mod column;
mod conversations;
mod error;
mod journal;
pub mod mail;
mod migrate;
pub mod queue;
mod rigs;
mod seats;
mod secrets;
mod snapshots;
pub mod supervision;
mod surroundings;
pub mod upkeep;

use std::path::PathBuf;
use std::time::Duration;

use rig_home::Home;
use rusqlite::types::Value;
use rusqlite::{Connection, OpenFlags, OptionalExtension, Params, Row};

pub use attempts::*;
pub use conversations::*;
pub use error::StoreError;
pub use journal::*;
pub use rigs::*;
pub use seats::*;
pub use snapshots::*;
pub use surroundings::*;

type Result<T, E = StoreError> = std::result::Result<T, E>;

const BUSY_POLL: Duration = Duration::from_millis(2);
/// How long to wait for another writer.
const BUSY_DEADLINE: Duration = Duration::from_secs(10);

pub struct Store {
    connection: Connection,
    path: PathBuf,
    home: Home,
    has_migrated: bool,
}

impl Store {
    /// Opens the database, creating or migrating it if need be.
    pub fn open(home: &Home) -> Result<Self> {
        home.create()?;
        Self::connect(home, home.database(), OpenFlags::SQLITE_OPEN_CREATE)
    }

    /// For a process that outlives the command that started it, and must not make a deleted home anew.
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

    /// For a look that changes nothing. `None` if the database has yet to be made.
    pub fn open_to_look(home: &Home) -> Result<Option<Self>> {
        if matches!(home.database().try_exists(), Ok(false)) {
            return Ok(None);
        }
        // Opened read-only, SQLite would leave its log files behind.
        let store = Self::connect_as_it_is(home, home.database(), OpenFlags::empty())?;
        store.batch("PRAGMA query_only = ON")?;
        Ok((store.version()? > 0).then_some(store))
    }

    /// The database as it is now, read into memory, where it refuses every change. Unlike the
    /// other ways to open it, this needs no free block.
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
        copy.take_steps(copy.version()?)?;
        copy.batch("PRAGMA query_only = ON")?;
        Ok(copy)
    }

    fn connect(home: &Home, path: PathBuf, flags: OpenFlags) -> Result<Self> {
        let store = Self::connect_as_it_is(home, path, flags)?;
        Ok(Self { has_migrated: store.migrate()?, ..store })
    }

    /// Whether opening it took the database to a newer format.
    pub fn has_migrated(&self) -> bool {
        self.has_migrated
    }

    /// Reads nothing yet, so it works on a damaged file too.
    fn connect_bare(home: &Home, path: PathBuf, flags: OpenFlags) -> Result<Self> {
        let flags = flags | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        let failure = |error| StoreError::new(&path, error);
        let mut connection = Connection::open_with_flags(&path, flags).map_err(failure)?;
        connection.busy_handler(Some(wait_for_writer)).map_err(failure)?;
        Ok(Self { connection, path, home: home.clone(), has_migrated: false })
    }

    fn connect_as_it_is(home: &Home, path: PathBuf, flags: OpenFlags) -> Result<Self> {
        let store = Self::connect_bare(home, path, flags | OpenFlags::SQLITE_OPEN_READ_WRITE)?;
        store.batch(
            "PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON",
        )?;
        Ok(store)
    }

    pub fn home(&self) -> &Home {
        &self.home
    }

    /// Runs `work` as one durable transaction. Inside another, it becomes a part of that one.
    pub fn transaction<T, E: From<StoreError>>(
        &self,
        work: impl FnOnce() -> Result<T, E>,
    ) -> Result<T, E> {
        if !self.connection.is_autocommit() {
            return work();
        }
        self.exclusively(|| {
            // A newer `rig` may have migrated the database since this process opened it.
            self.version()?;
            work()
        })
    }

    fn exclusively<T, E: From<StoreError>>(
        &self,
        work: impl FnOnce() -> Result<T, E>,
    ) -> Result<T, E> {
        let immediate = rusqlite::TransactionBehavior::Immediate;
        let transaction =
            self.checked(rusqlite::Transaction::new_unchecked(&self.connection, immediate))?;
        let value = work()?;
        let revision = self.update_spare()?;
        self.checked(transaction.commit())?;
        revision.inspect(|revision| self.mark_committed(*revision));
        Ok(value)
    }

    /// Returns the number of rows changed.
    fn execute(&self, sql: &str, params: impl Params) -> Result<usize> {
        self.transaction(|| {
            self.checked(self.connection.prepare_cached(sql).and_then(|mut it| it.execute(params)))
        })
    }

    /// Returns the new row's id.
    fn insert(&self, sql: &str, params: impl Params) -> Result<i64> {
        self.execute(sql, params).map(|_| self.connection.last_insert_rowid())
    }

    fn batch(&self, sql: &str) -> Result<()> {
        self.checked(self.connection.execute_batch(sql))
    }

    fn rows<T>(
        &self,
        sql: &str,
        params: impl Params,
        read: impl FnMut(&Row) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>> {
        self.checked(
            self.connection
                .prepare_cached(sql)
                .and_then(|mut it| it.query_map(params, read)?.collect()),
        )
    }

    fn row<T>(
        &self,
        sql: &str,
        params: impl Params,
        read: impl FnOnce(&Row) -> rusqlite::Result<T>,
    ) -> Result<Option<T>> {
        self.checked(
            self.connection
                .prepare_cached(sql)
                .and_then(|mut it| it.query_row(params, read).optional()),
        )
    }

    /// The columns of a table that can be written.
    fn columns(&self, table: &str) -> Result<Vec<String>> {
        self.rows("SELECT name FROM pragma_table_info(?)", [table], |row| row.get(0))
    }

    /// Puts in a row that was read from another database. Returns its id.
    fn put_row(&self, table: &str, columns: &[String], values: &[Value]) -> Result<i64> {
        let (names, slots) = (columns.join(", "), vec!["?"; columns.len()].join(", "));
        let sql = format!("INSERT OR REPLACE INTO {table} ({names}) VALUES ({slots})");
        self.insert(&sql, rusqlite::params_from_iter(values))
    }

    fn checked<T>(&self, result: rusqlite::Result<T>) -> Result<T> {
        result.map_err(|error| StoreError::new(&self.path, error))
    }
}

/// SQLite's own handler backs off to 100 ms, which starves one of several short writers.
fn wait_for_writer(tries: i32) -> bool {
    std::thread::sleep(BUSY_POLL);
    BUSY_POLL * tries.unsigned_abs() < BUSY_DEADLINE
}

#[cfg(test)]
mod testing {
    use rig_model::{Address, Seat, Team};

    use super::*;

    /// A store with the rig `shop`, whose one seat is returned.
    pub(crate) fn shop() -> (tempfile::TempDir, Store, Address) {
        let folder = tempfile::tempdir().unwrap();
        let store =
            Store::open(&Home::new(folder.path().join("state"), folder.path().join("config")))
                .unwrap();
        let address = Address::new(&"shop".parse().unwrap(), &"dev.impl".parse().unwrap());
        let seats = vec![Seat::new(address.seat.clone(), "terminal", "/shop".into())];
        let team = Team {
            name: address.rig.clone(),
            spec_path: "/shop/rig.yaml".into(),
            seats,
            edges: Vec::new(),
        };
        store.save_team(&team, &RigOptions::default()).unwrap();
        (folder, store, address)
    }

    /// False if the seat has a message with this id already.
    pub(crate) fn post(store: &Store, to: &Address, id: &str, is_once: bool) -> Result<bool> {
        let (kind, sender, stamp, text) = (mail::MessageKind::Message, "rig", id, "hello");
        let (launch, original) = (None, None);
        let message =
            mail::NewMessage { to, id, kind, sender, stamp, launch, is_once, text, original };
        store.add_message(message)
    }
}
