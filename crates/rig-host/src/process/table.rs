//! A scan of every process, for questions about children.

use std::collections::HashMap;
use std::io;

use rig_model::ProcessId;

use super::info::ProcessEntry;
use super::os;

#[derive(Debug, Clone, Default)]
pub struct ProcessTable {
    by_parent: HashMap<u32, Vec<ProcessEntry>>,
    by_pid: HashMap<u32, ProcessId>,
}

impl ProcessTable {
    pub fn scan() -> io::Result<Self> {
        let mut table = Self::default();
        for pid in os::pids()? {
            let entry = match os::entry(pid) {
                Err(error) if error.kind() == io::ErrorKind::PermissionDenied => None,
                entry => entry?,
            };
            if let Some(entry) = entry {
                table.by_pid.insert(pid, entry.id.clone());
                table.by_parent.entry(entry.parent_pid).or_default().push(entry);
            }
        }
        Ok(table)
    }

    pub fn entries(&self) -> impl Iterator<Item = &ProcessEntry> {
        self.by_parent.values().flatten()
    }

    pub fn children(&self, parent: &ProcessId) -> Vec<&ProcessEntry> {
        if self.by_pid.get(&parent.pid) != Some(parent) {
            return Vec::new();
        }
        let children = self.by_parent.get(&parent.pid);
        children.into_iter().flatten().filter(|child| child.id.started >= parent.started).collect()
    }

    /// Children first, then theirs. Leaves out `ancestor` itself.
    pub fn descendants(&self, ancestor: &ProcessId) -> Vec<&ProcessEntry> {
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
