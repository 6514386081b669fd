//! Writes that survive a crash: a file is either whole or absent.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::Path;

use tempfile::NamedTempFile;

use crate::{At, DiskError};

/// A file (mode 0600) that is being written under a temporary name, and is removed if dropped.
/// It can get its real name only once it is on disk: write it, [`sync`](Self::sync) it, then call
/// [`SyncedFile::replace`] or [`SyncedFile::create`].
pub struct StagedFile(NamedTempFile);

impl StagedFile {
    /// `folder` must be on the same file system as the file's real name.
    pub fn new_in(folder: &Path) -> io::Result<Self> {
        NamedTempFile::new_in(folder).map(Self)
    }

    /// For a caller that later finds and removes, by their prefix, the files that a crash left.
    pub fn with_prefix_in(prefix: &str, folder: &Path) -> io::Result<Self> {
        NamedTempFile::with_prefix_in(prefix, folder).map(Self)
    }

    /// Uses a fixed temporary name, so that the next write removes a file that a crash left.
    pub fn named_in(name: &str, folder: &Path) -> io::Result<Self> {
        let _ = fs::remove_file(folder.join(name));
        tempfile::Builder::new().prefix(name).rand_bytes(0).tempfile_in(folder).map(Self)
    }

    pub fn file(&self) -> &File {
        self.0.as_file()
    }

    /// The temporary name.
    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn sync(self) -> io::Result<SyncedFile> {
        self.file().sync_all()?;
        Ok(self.already_synced())
    }

    /// For a file whose writer has synced it, as SQLite does with a backup.
    pub fn already_synced(self) -> SyncedFile {
        SyncedFile(self.0)
    }
}

/// A [`StagedFile`] whose bytes are on disk.
#[must_use = "the file is removed unless it is given its real name"]
pub struct SyncedFile(NamedTempFile);

impl SyncedFile {
    /// Renames it to `path`, over any file there, and syncs the folder.
    pub fn replace(self, path: &Path) -> Result<(), DiskError> {
        self.0.persist(path).map_err(io::Error::from).at("write", path)?;
        sync_dir(parent_dir(path))
    }

    /// Renames it to the first of `paths` that is free, and syncs that folder. Returns `false` if
    /// all are taken. A failed rename is reported as "cannot `action` `subject`".
    pub fn create(
        self,
        paths: impl IntoIterator<Item = impl AsRef<Path>>,
        action: &'static str,
        subject: &Path,
    ) -> Result<bool, DiskError> {
        let mut file = self.0;
        for path in paths {
            match file.persist_noclobber(&path) {
                Ok(_) => return sync_dir(parent_dir(path.as_ref())).map(|()| true),
                Err(taken) if taken.error.kind() == ErrorKind::AlreadyExists => file = taken.file,
                Err(failure) => return Err(failure.error).at(action, subject),
            }
        }
        Ok(false)
    }
}

/// Replaces a file (mode 0600), and has it on disk before returning.
pub fn write_durable(path: &Path, bytes: &[u8]) -> Result<(), DiskError> {
    stage(path, bytes).and_then(StagedFile::sync).at("write", path)?.replace(path)
}

/// Replaces a file (mode 0600) so that no reader sees a part of it. Nothing is synced, so this is
/// only for state that a power cut may discard.
pub fn write_atomic(path: &Path, bytes: &[u8]) -> Result<(), DiskError> {
    let staged = stage(path, bytes).at("write", path)?;
    staged.0.persist(path).map(drop).map_err(io::Error::from).at("write", path)
}

fn stage(path: &Path, bytes: &[u8]) -> io::Result<StagedFile> {
    let staged = StagedFile::new_in(parent_dir(path))?;
    staged.file().write_all(bytes)?;
    Ok(staged)
}

/// Copies a file and syncs the copy. The caller syncs its folder.
pub fn copy_and_sync(from: &Path, to: &Path) -> Result<(), DiskError> {
    fs::copy(from, to).and_then(|_| File::open(to)?.sync_all()).at("write", to)
}

/// Makes the names in a folder survive a power cut.
pub fn sync_dir(path: &Path) -> Result<(), DiskError> {
    File::open(path).and_then(|folder| folder.sync_all()).at("sync", path)
}

/// The folder that holds `path`, which is `.` for a bare file name.
pub fn parent_dir(path: &Path) -> &Path {
    match path.parent() {
        Some(parent) if !parent.as_os_str().is_empty() => parent,
        _ => Path::new("."),
    }
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::PermissionsExt;

    use super::*;

    #[test]
    fn create_takes_the_first_free_name_and_leaves_no_temporary_file() {
        let folder = tempfile::tempdir().unwrap();
        let paths = ["1", "2"].map(|name| folder.path().join(name));
        let created = ["one", "two", "three"].map(|text| {
            let synced = stage(&paths[0], text.as_bytes()).unwrap().sync().unwrap();
            synced.create(&paths, "write", folder.path()).unwrap()
        });
        assert_eq!(created, [true, true, false]);
        assert_eq!(crate::entries(folder.path()).unwrap(), paths);
        assert_eq!(paths.each_ref().map(|path| fs::read_to_string(path).unwrap()), ["one", "two"]);
        assert_eq!(paths[0].metadata().unwrap().permissions().mode() & 0o777, 0o600);
    }
}
