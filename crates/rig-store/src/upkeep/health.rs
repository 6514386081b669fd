//! Whether a database can be relied on.

use std::path::Path;

use rig_home::Home;
use rig_model::counted;
use rusqlite::OpenFlags;

use super::spare::Spare;
use crate::{Definition, Result, Store, StoreError};

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Health {
    Sound,
    /// There is no database, and no sign that there ever was one.
    Unused,
    /// Corrupt or missing, with what is wrong.
    Broken(String),
}

/// Reads the whole database. Read-only, so that the log of a corrupt one is not folded into it.
pub fn health(home: &Home) -> Result<Health> {
    let path = home.database();
    let is_there = path.metadata().is_ok_and(|file| file.len() > 0);
    let examined = if is_there { examine(home, &path) } else { Ok(false) };
    Ok(match examined {
        Ok(true) => Health::Sound,
        Ok(false) if has_traces(home) => Health::Broken(LOST.to_owned()),
        Ok(false) => Health::Unused,
        Err(StoreError::Corrupt { detail, .. }) => Health::Broken(detail),
        // Such as a table that is not there.
        Err(StoreError::Other { source, .. }) => Health::Broken(source.to_string()),
        Err(error) => return Err(error),
    })
}

const LOST: &str =
    "it is missing or empty, though rigs, conversations or secrets are kept beside it";

fn has_traces(home: &Home) -> bool {
    let is_filled = |folder: &Path| folder.read_dir().is_ok_and(|mut it| it.next().is_some());
    is_filled(&home.rosters()) || is_filled(&home.vaults()) || Spare::holds_anything(home)
}

/// Tells whether the database has any tables.
fn examine(home: &Home, path: &Path) -> Result<bool> {
    let store = Store::connect_bare(home, path.to_owned(), OpenFlags::SQLITE_OPEN_READ_ONLY)?;
    if store.version()? == 0 {
        return Ok(false);
    }
    store.verify()?;
    store.refuse_if_behind(&Spare::counts(home)).map(|()| true)
}

impl Store {
    /// A new database in place of a lost one would start every seat as if for the first time.
    pub(crate) fn refuse_if_lost(&self) -> Result<()> {
        let is_draft = self.path.starts_with(self.home.databases_aside());
        // Another first command may have made the database, and the traces, just now.
        if is_draft || !has_traces(&self.home) || self.version()? > 0 {
            return Ok(());
        }
        Err(StoreError::Corrupt { path: self.home.database(), detail: LOST.to_owned() })
    }

    pub(super) fn verify_pages(&self) -> Result<()> {
        let verdict = self.row("PRAGMA integrity_check(1)", [], |row| row.get::<_, String>(0))?;
        verdict.filter(|verdict| verdict != "ok").map_or(Ok(()), |problem| {
            Err(StoreError::Corrupt { path: self.path.clone(), detail: problem.replace('\n', " ") })
        })
    }

    /// Fails unless every page is sound and every row that a restore needs can be read.
    pub fn verify(&self) -> Result<()> {
        let corrupt = |detail| Err(StoreError::Corrupt { path: self.path.clone(), detail });
        self.verify_pages()?;
        let strays = self.rows("PRAGMA foreign_key_check", [], |_| Ok(()))?.len();
        if strays > 0 {
            return corrupt(format!("it has {} whose owner is gone", counted(strays, "row")));
        }
        let sql = "SELECT hash, seat FROM definitions";
        for (hash, json) in self.rows(sql, [], |row| Ok((row.get(0)?, row.get::<_, String>(1)?)))? {
            let definition = Definition(hash);
            if Definition::of_json(&json) != definition {
                return corrupt(format!("the seat definition {} was altered", definition.0));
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
