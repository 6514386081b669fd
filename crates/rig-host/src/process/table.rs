//! One look at every process, for questions about children.

use std::collections::HashMap;
use std::io;

use rig_model::ProcessId;

use super::os;

/// A live process. Zombies have no entry.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Entry {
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

#[derive(Debug, Clone, Default)]
pub struct Table {
    by_parent: HashMap<u32, Vec<Entry>>,
    started: HashMap<u32, ProcessId>,
}

impl Table {
    pub fn scan() -> io::Result<Self> {
        let mut table = Self::default();
        for pid in os::pids()? {
            let entry = match os::entry(pid) {
                Err(error) if error.kind() == io::ErrorKind::PermissionDenied => None,
                entry => entry?,
            };
            if let Some(entry) = entry {
                table.started.insert(pid, entry.id.clone());
                table.by_parent.entry(entry.parent_pid).or_default().push(entry);
            }
        }
        Ok(table)
    }

    pub fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.by_parent.values().flatten()
    }

    pub fn children(&self, parent: &ProcessId) -> Vec<&Entry> {
        let is_live = self.started.get(&parent.pid) == Some(parent);
        let children = self.by_parent.get(&parent.pid).filter(|_| is_live);
        children.into_iter().flatten().filter(|child| child.id.started >= parent.started).collect()
    }

    /// Children first, then theirs. Leaves out `ancestor` itself.
    pub fn descendants(&self, ancestor: &ProcessId) -> Vec<&Entry> {
        let mut found = self.children(ancestor);
        let mut next = 0;
        while let Some(&entry) = found.get(next) {
            // A scan is not one instant, so a reused pid could close a loop.
            found
                .extend(self.children(&entry.id).into_iter().filter(|child| child.id != *ancestor));
            next += 1;
        }
        found
    }
}
