//! Files that are whole or absent, and errors that name their path.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

use rig_model::Explain;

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
            ErrorKind::StorageFull | ErrorKind::QuotaExceeded => "disk_full",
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

/// Creates a folder and its parents with mode 0700.
pub fn create_private_dir(path: &Path) -> Result<(), DiskError> {
    fs::DirBuilder::new().recursive(true).mode(0o700).create(path).at("create", path)
}

/// Removes a folder with all in it. One that is already gone is no error.
pub fn remove_tree(path: &Path) -> Result<(), DiskError> {
    match fs::remove_dir_all(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        result => result.at("remove", path),
    }
}

/// Removes a file, or a folder with all in it. One that is already gone is no error.
pub fn remove(path: &Path) -> Result<(), DiskError> {
    match fs::symlink_metadata(path) {
        Ok(found) if found.is_dir() => remove_tree(path),
        found => match found.and_then(|_| fs::remove_file(path)) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
            result => result.at("remove", path),
        },
    }
}

/// What is in a folder, in order of name. A folder that is not there has nothing in it.
pub fn entries(folder: &Path) -> Result<Vec<PathBuf>, DiskError> {
    let mut paths: Vec<_> = match fs::read_dir(folder) {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            Vec::new()
        }
        listed => listed.at("list", folder)?.flatten().map(|entry| entry.path()).collect(),
    };
    paths.sort();
    Ok(paths)
}

/// Makes the names in a folder survive a power cut.
pub fn sync_dir(path: &Path) -> Result<(), DiskError> {
    File::open(path).and_then(|folder| folder.sync_all()).at("sync", path)
}

/// Replaces a file (mode 0600) so that no reader sees a part of it. For discardable state.
pub fn write_atomic(path: &Path, bytes: &[u8]) -> Result<(), DiskError> {
    replace(path, bytes, |_| Ok(()))
}

/// As [`write_atomic`], and on disk before it returns.
pub fn write_durable(path: &Path, bytes: &[u8]) -> Result<(), DiskError> {
    replace(path, bytes, File::sync_all)?;
    sync_dir(parent(path))
}

fn replace(
    path: &Path,
    bytes: &[u8],
    settle: fn(&File) -> io::Result<()>,
) -> Result<(), DiskError> {
    let write = || {
        let mut draft = tempfile::NamedTempFile::new_in(parent(path))?;
        draft.as_file_mut().write_all(bytes)?;
        settle(draft.as_file())?;
        draft.persist(path)?;
        Ok(())
    };
    write().at("write", path)
}

fn parent(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}
