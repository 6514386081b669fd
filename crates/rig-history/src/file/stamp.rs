//! Notices that a file or folder has changed.

use std::fs::{self, Metadata};
use std::os::unix::fs::MetadataExt;
use std::path::Path;

/// Metadata that shows whether a file or folder has changed, without reading it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct FileStamp {
    pub(crate) inode: (u64, u64),
    pub(crate) length: u64,
    changed: jiff::Timestamp,
}

impl FileStamp {
    pub(crate) fn of(path: &Path) -> Option<Self> {
        fs::metadata(path).ok().map(Self::from)
    }

    pub(crate) fn age(&self) -> jiff::SignedDuration {
        jiff::Timestamp::now().duration_since(self.changed).abs()
    }
}

impl From<Metadata> for FileStamp {
    fn from(metadata: Metadata) -> Self {
        let changed = jiff::Timestamp::new(metadata.ctime(), metadata.ctime_nsec() as i32);
        let inode = (metadata.dev(), metadata.ino());
        Self { inode, length: metadata.len(), changed: changed.unwrap_or_default() }
    }
}
