//! Secrets, which reach this crate only sealed.

use jiff::Timestamp;
use rig_home::Sealed;
use rusqlite::params;

use crate::column::{Columns, Time};
use crate::error::Result;
use crate::store::Store;

impl Store {
    /// Each secret's name, sealed value and the time it was set.
    pub fn secrets(&self) -> Result<Vec<(String, Sealed, Timestamp)>> {
        self.rows("SELECT name, value, set_at FROM secrets ORDER BY name", [], |row| {
            Ok((row.get(0)?, Sealed(row.get(1)?), row.time(2)?))
        })
    }

    pub fn set_secret(&self, name: &str, value: &Sealed) -> Result<()> {
        self.execute(
            "INSERT OR REPLACE INTO secrets VALUES (?, ?, ?)",
            params![name, value.0, Time::now()],
        )
        .map(drop)
    }

    /// Returns whether there was one.
    pub fn delete_secret(&self, name: &str) -> Result<bool> {
        Ok(self.execute("DELETE FROM secrets WHERE name = ?", [name])? > 0)
    }

    /// Any one sealed value, for testing whether a key is the right one.
    pub fn any_sealed(&self) -> Result<Option<Sealed>> {
        let sql = "SELECT value FROM secrets UNION ALL SELECT environment FROM rigs WHERE environment NOT NULL LIMIT 1";
        self.row(sql, [], |row| row.get(0).map(Sealed))
    }

    /// Deletes everything that was sealed with the key: the secrets and the rigs' launch environments.
    pub fn delete_sealed(&self) -> Result<()> {
        self.transaction(|| {
            self.batch("DELETE FROM secrets; UPDATE rigs SET environment = NULL")?;
            self.rigs()?.iter().try_for_each(|rig| self.write_roster(&rig.name))
        })
    }
}
