//! What the system reports about a process.

use std::fs::Metadata;
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;

use rig_model::ProcessId;

/// A live process. Zombies have no entry.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ProcessEntry {
    pub id: ProcessId,
    pub parent_pid: u32,
    /// The kernel's short name, which the process can set.
    pub name: String,
    /// Whether its process group has its terminal.
    pub is_foreground: bool,
    pub leads_session: bool,
    /// Whether it is waiting for an event, and not running or waiting for a disk.
    pub is_asleep: bool,
}

/// A regular file that a process has open.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct OpenFile {
    /// With links resolved. For a deleted file, the path that it had.
    pub path: PathBuf,
    pub is_deleted: bool,
    /// Whether the process holds a `flock` on it.
    pub is_locked: bool,
    pub device: u64,
    pub inode: u64,
}

impl OpenFile {
    pub fn is(&self, file: &Metadata) -> bool {
        (self.device, self.inode) == (file.dev(), file.ino())
    }
}
