//! Looking into, and damaging, what `rig` stores.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use rig_lab::{Lab, TIMEOUT, files_under};

pub(crate) fn open_database(lab: &Lab) -> rusqlite::Connection {
    let database = rusqlite::Connection::open(lab.rig_home().join("rig.db")).unwrap();
    database.busy_timeout(TIMEOUT).unwrap();
    database
}

/// `database` is `rig` or `spare`.
pub(crate) fn remove_database(lab: &Lab, database: &str) {
    for ending in ["db", "db-wal", "db-shm"] {
        let _ = fs::remove_file(lab.rig_home().join(database).with_extension(ending));
    }
}

/// Every file's bytes, but for SQLite's scratch files, which any reader makes.
pub(crate) fn file_contents(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let mut files = files_under(folder);
    files.retain(|file| file.extension().is_none_or(|it| it != "db-shm" && it != "db-wal"));
    files.into_iter().map(|file| (file.clone(), fs::read(file).unwrap_or_default())).collect()
}

pub(crate) fn files_holding(folder: &Path, text: &str) -> Vec<PathBuf> {
    let holds = |file: &PathBuf| String::from_utf8_lossy(&fs::read(file).unwrap()).contains(text);
    files_under(folder).into_iter().filter(holds).collect()
}
