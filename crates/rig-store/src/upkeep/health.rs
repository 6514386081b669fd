//! Whether a database can be relied on.

use std::path::Path;

use rig_home::Home;
use rig_model::counted;
use rusqlite::OpenFlags;

use super::spare::Spare;
use crate::definitions::DefinitionHash;
use crate::error::{Result, StoreError};
use crate::store::Store;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum DatabaseHealth {
    Sound,
    /// There is no database, and no sign that there ever was one.
    Unused,
    /// Corrupt or missing, with what is wrong.
    Broken(String),
}

/// Reads the whole database. Read-only, so that the log of a corrupt one is not folded into it.
pub fn health(home: &Home) -> Result<DatabaseHealth> {
    let path = home.database();
    let is_there = path.metadata().is_ok_and(|file| file.len() > 0);
    let examined = if is_there { examine(home, &path) } else { Ok(false) };
    Ok(match examined {
        Ok(true) => DatabaseHealth::Sound,
        Ok(false) if has_signs_of_use(home) => DatabaseHealth::Broken(LOST.to_owned()),
        Ok(false) => DatabaseHealth::Unused,
        Err(StoreError::Corrupt { detail, .. }) => DatabaseHealth::Broken(detail),
        // Such as a table that is not there.
        Err(StoreError::Other { source, .. }) => DatabaseHealth::Broken(source.to_string()),
        Err(error) => return Err(error),
    })
}

const LOST: &str =
    "it is missing or empty, though rigs, conversations or secrets are kept beside it";

fn has_signs_of_use(home: &Home) -> bool {
    let is_filled = |folder: &Path| folder.read_dir().is_ok_and(|mut it| it.next().is_some());
    is_filled(&home.rosters()) || is_filled(&home.vaults()) || Spare::holds_anything(home)
}

/// Fails if the database is damaged. Returns whether it has any tables.
fn examine(home: &Home, path: &Path) -> Result<bool> {
    let store = Store::connect_bare(home, path.to_owned(), OpenFlags::SQLITE_OPEN_READ_ONLY)?;
    if store.version()? == 0 {
        return Ok(false);
    }
    store.verify()?;
    store.refuse_if_behind(&Spare::counts(home)).map(|()| true)
}

impl Store {
    /// Fails if there is no database but there are signs that there was one. A new database in
    /// its place would start every seat as if for the first time.
    pub(crate) fn refuse_if_lost(&self) -> Result<()> {
        let is_staged = self.path.starts_with(self.home.databases_aside());
        // Another command may have created the database, and the files beside it, just now.
        if is_staged || !has_signs_of_use(&self.home) || self.version()? > 0 {
            return Ok(());
        }
        Err(StoreError::Corrupt { path: self.home.database(), detail: LOST.to_owned() })
    }

    pub(super) fn verify_pages(&self) -> Result<()> {
        let report = self.row("PRAGMA integrity_check(1)", [], |row| row.get::<_, String>(0))?;
        match report {
            Some(problem) if problem != "ok" => Err(self.corrupt(problem.replace('\n', " "))),
            _ => Ok(()),
        }
    }

    /// Fails unless every page is sound and every row that a restore needs can be read.
    pub fn verify(&self) -> Result<()> {
        self.verify_pages()?;
        let strays = self.rows("PRAGMA foreign_key_check", [], |_| Ok(()))?.len();
        if strays > 0 {
            return Err(
                self.corrupt(format!("it has {} whose owner is gone", counted(strays, "row")))
            );
        }
        let sql = "SELECT hash, seat FROM definitions";
        for (hash, json) in self.rows(sql, [], |row| Ok((row.get(0)?, row.get::<_, String>(1)?)))? {
            let definition = DefinitionHash(hash);
            if DefinitionHash::of_json(&json) != definition {
                return Err(
                    self.corrupt(format!("the seat definition {} was altered", definition.0))
                );
            }
        }
        self.rigs().and(self.seats(None)).and(self.conversations()).map(drop)
    }

    /// The bytes of the rows that can be made again from the vault.
    pub fn rebuildable_bytes(&self) -> Result<u64> {
        let sql = "SELECT coalesce(sum(length(baseline) + length(tally)), 0) FROM conversations";
        Ok(self.row(sql, [], |row| row.get::<_, i64>(0))?.unwrap_or(0).unsigned_abs())
    }
}
