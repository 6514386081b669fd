//! Watches folders with kqueue, where a folder's events tell of its names but not of a write to one
//! of its files. So each file is opened and watched too.
//!
//! Closing a file drops this process's `fcntl` locks on it: never watch the database's folder.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::io::{self, ErrorKind};
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use super::listing::entries;
use super::{Coverage, FolderWatch};

/// Each costs a descriptor, and a project's folder may hold thousands of old transcripts.
pub(super) const MOST_FILES: usize = 128;

/// Events of single files and folders. It is readable when there are some.
pub(crate) trait FileEvents: AsFd + Sized {
    /// Events come until it is dropped.
    type Watch;

    fn new() -> io::Result<Self>;
    /// Reports its removal or renaming, each write to a file, and each change to a folder's names.
    fn watch(&self, path: &Path) -> io::Result<Self::Watch>;
    fn take_events(&self) -> bool;
}

/// By path and inode, so that a replaced file is watched anew.
type Watches<E> = HashMap<(PathBuf, u64), <E as FileEvents>::Watch>;

pub(crate) struct PerFileWatch<E: FileEvents> {
    events: E,
    watches: Watches<E>,
}

impl<E: FileEvents> PerFileWatch<E> {
    /// Returns whether it exists.
    fn add(&mut self, path: &Path, inode: u64, earlier: &mut Watches<E>) -> io::Result<bool> {
        let key = (path.to_owned(), inode);
        if !self.watches.contains_key(&key) {
            match earlier.remove(&key).map_or_else(|| self.events.watch(path), Ok) {
                Err(error) if error.kind() == ErrorKind::NotFound => return Ok(false),
                watch => self.watches.insert(key, watch?),
            };
        }
        Ok(true)
    }

    /// Watches `folder`, or else its nearest parent for the next folder on the way to it.
    fn add_folder(&mut self, folder: &Path, earlier: &mut Watches<E>) -> io::Result<()> {
        let try_add = |this: &mut Self, earlier: &mut Watches<E>| match folder.metadata() {
            Ok(found) if found.is_dir() => this.add(folder, found.ino(), earlier),
            _ => Ok(false),
        };
        if !try_add(self, earlier)? {
            self.add_folder(folder.parent().ok_or(ErrorKind::NotFound)?, earlier)?;
            // It may have been made before its parent was watched.
            try_add(self, earlier)?;
        }
        Ok(())
    }
}

impl<E: FileEvents> FolderWatch for PerFileWatch<E> {
    fn new() -> io::Result<Self> {
        Ok(Self { events: E::new()?, watches: HashMap::new() })
    }

    fn set_folders(&mut self, folders: &[PathBuf]) -> io::Result<Coverage> {
        let mut earlier = std::mem::take(&mut self.watches);
        let mut files = Vec::new();
        for folder in folders {
            // Before it is listed, so that no new file is missed.
            self.add_folder(folder, &mut earlier)?;
            files.extend(entries(folder).into_iter().flatten().filter(|it| it.written.is_some()));
        }
        files.sort_by_key(|file| Reverse(file.written));
        for file in files.iter().take(MOST_FILES) {
            self.add(&file.path, file.inode, &mut earlier)?;
        }
        Ok(if files.len() > MOST_FILES { Coverage::NewestFiles } else { Coverage::Whole })
    }

    fn take_changes(&mut self) -> bool {
        self.events.take_events()
    }
}

impl<E: FileEvents> AsFd for PerFileWatch<E> {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.events.as_fd()
    }
}
