//! Notices changes in folders: by the system's events, and by polling where those fall short.

mod listing;
#[cfg(any(target_os = "macos", test))]
pub(super) mod per_file;
#[cfg(test)]
mod tests;

use std::io;
use std::os::fd::{AsFd, BorrowedFd};
use std::path::PathBuf;
use std::time::Duration;

use self::listing::Listing;

const POLL_WITHOUT_WATCH: Duration = Duration::from_millis(200);
/// What a watch leaves out are files that nobody has written for long.
const POLL_BESIDE_WATCH: Duration = Duration::from_secs(1);

/// How much of some folders a watch reports on.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Coverage {
    Whole,
    #[cfg(any(target_os = "macos", test))]
    NewestFiles,
}

/// The system's events for folders. It is readable when there are some.
pub(super) trait FolderWatch: AsFd + Sized {
    fn new() -> io::Result<Self>;
    fn set_folders(&mut self, folders: &[PathBuf]) -> io::Result<Coverage>;
    fn take_changes(&mut self) -> bool;
}

pub(super) struct Folders<W> {
    paths: Vec<PathBuf>,
    watch: Option<W>,
    /// What the next poll is compared with. `None` while the watch covers everything.
    polled: Option<Listing>,
}

impl<W> Default for Folders<W> {
    fn default() -> Self {
        Self { paths: Vec::new(), watch: None, polled: None }
    }
}

impl<W: FolderWatch> Folders<W> {
    pub(super) fn set(&mut self, paths: &[PathBuf]) {
        if self.paths != paths {
            self.paths = paths.to_vec();
            self.watch = self.watch.take().or_else(|| W::new().ok());
            self.refresh();
        }
    }

    pub(super) fn fd(&self) -> Option<BorrowedFd<'_>> {
        self.watch.as_ref().map(AsFd::as_fd)
    }

    /// How soon to call [`Self::take_changes`] even if [`Self::fd`] stays quiet.
    pub(super) fn poll_after(&self) -> Option<Duration> {
        let pause = if self.watch.is_some() { POLL_BESIDE_WATCH } else { POLL_WITHOUT_WATCH };
        self.polled.as_ref().map(|_| pause)
    }

    pub(super) fn take_changes(&mut self) -> bool {
        let changed = self.watch.as_mut().is_some_and(W::take_changes)
            || self.polled.as_ref().is_some_and(|before| *before != Listing::of(&self.paths));
        if changed {
            // A folder or a file may have appeared, or been replaced.
            self.refresh();
        }
        changed
    }

    fn refresh(&mut self) {
        let coverage = self.watch.as_mut().map(|watch| watch.set_folders(&self.paths));
        if let Some(Err(error)) = &coverage {
            tracing::debug!(%error, "cannot watch folders, so polling them");
            self.watch = None;
        }
        let is_covered = self.paths.is_empty() || matches!(coverage, Some(Ok(Coverage::Whole)));
        self.polled = (!is_covered).then(|| Listing::of(&self.paths));
    }
}
