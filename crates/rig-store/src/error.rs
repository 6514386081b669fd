//! SQLite's failures, sorted by what a person can do about them.

use std::path::{Path, PathBuf};

use rig_home::DiskError;
use rig_model::{ErrorCode, Explain};
use rusqlite::ErrorCode as SqliteCode;

pub(crate) type Result<T, E = StoreError> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    #[error("{} was written by a newer rig (format {found}; this one reads up to {known})", path.display())]
    Newer { path: PathBuf, found: u32, known: u32 },
    #[error("{} stayed locked by another process", .0.display())]
    Locked(PathBuf),
    #[error("{} is corrupt: {detail}", path.display())]
    Corrupt { path: PathBuf, detail: String },
    #[error("cannot write {}: {source}", path.display())]
    Unwritable { path: PathBuf, source: rusqlite::Error },
    #[error("cannot use {}: {source}", path.display())]
    Other { path: PathBuf, source: rusqlite::Error },
    #[error(transparent)]
    Disk(#[from] DiskError),
}

impl StoreError {
    pub(crate) fn new(path: &Path, source: rusqlite::Error) -> Self {
        let path = path.to_owned();
        let is_unreadable_value = matches!(source, rusqlite::Error::FromSqlConversionFailure(..));
        match source.sqlite_error_code() {
            Some(SqliteCode::DatabaseBusy | SqliteCode::DatabaseLocked) => Self::Locked(path),
            Some(SqliteCode::DatabaseCorrupt | SqliteCode::NotADatabase) => {
                Self::Corrupt { path, detail: source.to_string() }
            }
            Some(
                SqliteCode::DiskFull
                | SqliteCode::ReadOnly
                | SqliteCode::CannotOpen
                | SqliteCode::SystemIoFailure,
            ) => Self::Unwritable { path, source },
            _ if is_unreadable_value => Self::Corrupt { path, detail: source.to_string() },
            _ => Self::Other { path, source },
        }
    }

    /// Whether the file's contents are at fault, as when a table is not there.
    pub(crate) fn is_damage(&self) -> bool {
        matches!(self, Self::Corrupt { .. } | Self::Other { .. })
    }

    /// Whether this is damage to `file`, as opposed to another database.
    pub(crate) fn is_damage_in(&self, file: &Path) -> bool {
        matches!(self, Self::Corrupt { path, .. } | Self::Other { path, .. } if path == file)
    }
}

impl Explain for StoreError {
    fn code(&self) -> &'static str {
        match self {
            Self::Newer { .. } => ErrorCode::DatabaseNewer.as_str(),
            Self::Locked(_) => "database_locked",
            Self::Corrupt { .. } => "database_corrupt",
            Self::Unwritable { .. } => ErrorCode::DatabaseUnwritable.as_str(),
            Self::Other { .. } => "database_error",
            Self::Disk(error) => error.code(),
        }
    }

    fn hint(&self) -> String {
        let hint = match self {
            Self::Newer { .. } => "Upgrade rig. Nothing was changed.",
            Self::Locked(_) => {
                "Close the program that holds it open for writing, then run the command again."
            }
            Self::Corrupt { .. } => {
                "Run `rig state rebuild` to recover it from what is kept beside it."
            }
            Self::Unwritable { .. } => {
                "Check that its disk has space and is writable, then run the command again."
            }
            Self::Other { .. } => "Run `rig state check`.",
            Self::Disk(error) => return error.hint(),
        };
        hint.to_owned()
    }
}
