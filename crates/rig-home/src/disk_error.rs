//! I/O errors that name the action and the path.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use rig_model::{ErrorCode, Explain};

#[derive(Debug, thiserror::Error)]
#[error("cannot {action} {}: {source}", path.display())]
pub struct DiskError {
    pub action: &'static str,
    pub path: PathBuf,
    pub source: io::Error,
}

impl Explain for DiskError {
    fn code(&self) -> &'static str {
        match self.source.kind() {
            ErrorKind::StorageFull | ErrorKind::QuotaExceeded => ErrorCode::DiskFull.as_str(),
            ErrorKind::ReadOnlyFilesystem | ErrorKind::PermissionDenied => "not_permitted",
            _ => "disk_error",
        }
    }

    fn hint(&self) -> String {
        let step = match self.source.kind() {
            ErrorKind::StorageFull | ErrorKind::QuotaExceeded => "Free some space on that disk",
            ErrorKind::ReadOnlyFilesystem => "Mount that disk for writing",
            ErrorKind::PermissionDenied => "Check the owner and mode of that path",
            _ => "Check that path",
        };
        format!("{step}, then run the command again.")
    }
}

/// Adds the action and the path to an I/O error.
pub trait At<T> {
    fn at(self, action: &'static str, path: &Path) -> Result<T, DiskError>;
}

impl<T> At<T> for io::Result<T> {
    fn at(self, action: &'static str, path: &Path) -> Result<T, DiskError> {
        self.map_err(|source| DiskError { action, path: path.to_owned(), source })
    }
}
