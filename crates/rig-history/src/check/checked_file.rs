//! The exact files that a check read, to tell afterwards whether a runtime loaded the same bytes.

use crate::error::Result;
use crate::file::extent::Extent;
use crate::file::live::{LiveFile, uncompressed_path};

/// It holds the file open, so that no other can be given its inode.
#[derive(Debug, Clone)]
pub struct CheckedFile {
    pub(crate) file: LiveFile,
    pub(crate) extent: Extent,
}

impl CheckedFile {
    /// Whether the file at its path is still this one, and has at most been appended to.
    pub fn is_in_place(&self) -> Result<bool> {
        let (then, path) = (&self.file, &self.file.path);
        match LiveFile::open(path)? {
            Some(now) if now.stamp == then.stamp => Ok(true),
            Some(now) => Ok(now.stamp.inode == then.stamp.inode && self.begins(&now)?),
            // A runtime unpacks a compressed file in order to load it.
            None => {
                LiveFile::open(&uncompressed_path(path))?.map_or(Ok(false), |now| self.begins(&now))
            }
        }
    }

    fn begins(&self, file: &LiveFile) -> Result<bool> {
        Ok(file.lines_up_to(self.extent.length)?.extent_to(u64::MAX)? == self.extent)
    }
}
