//! Finds a runtime's own process in a pane, below any wrapper and above any nested run.

use std::path::PathBuf;

use rig_host::process::{self, Table};
use rig_model::{Presence, ProcessId};

use crate::{Activity, Identity, Observation, Running, TurnReport};

impl Running<'_> {
    /// The topmost process of the pane that `is_runtime`.
    pub(crate) fn find(&self, is_runtime: impl Fn(&ProcessId) -> bool) -> Option<ProcessId> {
        let is_alive = |process: &&ProcessId| process::presence(process) == Presence::Running;
        if let Some(known) = self.known.filter(is_alive) {
            return Some(known.clone());
        }
        if is_runtime(Some(self.child).filter(is_alive)?) {
            return Some(self.child.clone());
        }
        let table = Table::scan().ok()?;
        table
            .descendants(self.child)
            .into_iter()
            .map(|entry| &entry.id)
            .find(|id| is_runtime(id))
            .cloned()
    }
}

impl Observation {
    pub(crate) fn unreported(process: Option<ProcessId>, seen: String) -> Self {
        Self {
            process,
            identity: Identity::Unknown(seen),
            activity: Activity::Unreported,
            turns: TurnReport::Absent,
            version: None,
        }
    }
}

/// The file that a process runs, if its name starts with `prefix`. A wrapper script has the
/// runtime's name, but runs its interpreter's file.
pub(crate) fn program_named(process: &ProcessId, prefix: &str) -> Option<PathBuf> {
    let is_named = |path: &PathBuf| {
        path.file_name().is_some_and(|name| name.to_string_lossy().starts_with(prefix))
    };
    process::executable(process).ok().filter(is_named)
}
