//! What folders hold at one moment, in enough detail to tell a change.

use std::fs::{self, DirEntry};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

/// For each folder its entries, or `None` if it cannot be read.
#[derive(PartialEq, Eq)]
pub(super) struct Listing(Vec<Option<Vec<Entry>>>);

#[derive(PartialEq, Eq)]
pub(super) struct Entry {
    pub path: PathBuf,
    pub inode: u64,
    /// `None` for all but a regular file: what happens inside a subfolder is no change.
    pub written: Option<Written>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Written {
    /// Seconds and nanoseconds.
    at: (i64, i64),
    length: u64,
}

impl Listing {
    pub(super) fn of(folders: &[PathBuf]) -> Self {
        Self(folders.iter().map(|folder| entries(folder)).collect())
    }
}

pub(super) fn entries(folder: &Path) -> Option<Vec<Entry>> {
    let describe = |entry: DirEntry| {
        let file = entry.metadata().ok()?;
        let written = Written { at: (file.mtime(), file.mtime_nsec()), length: file.len() };
        let written = file.is_file().then_some(written);
        Some(Entry { path: entry.path(), inode: file.ino(), written })
    };
    Some(fs::read_dir(folder).ok()?.flatten().filter_map(describe).collect())
}
