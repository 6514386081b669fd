//! Finds a runtime's own process in a pane, below any wrapper and above any nested run.

use std::path::{Path, PathBuf};

use rig_host::process::{self, ProcessTable};
use rig_model::{Presence, ProcessId};

/// What an adapter is told about a launched pane.
#[derive(Debug, Clone, Copy)]
pub struct RunningPane<'a> {
    /// The process that was started in the pane: the runtime, or a wrapper or shell above it.
    pub child: &'a ProcessId,
    /// The runtime's own process as last observed, which saves searching for it.
    pub known: Option<&'a ProcessId>,
    pub config_dir: &'a Path,
    /// The seat's folder under `RIG_HOME`.
    pub run_dir: &'a Path,
    /// `None` when tmux was not asked.
    pub title: Option<&'a str>,
}

impl RunningPane<'_> {
    /// The pane's topmost process for which `is_runtime` holds.
    pub(crate) fn find(&self, is_runtime: impl Fn(&ProcessId) -> bool) -> Option<ProcessId> {
        let is_alive = |process: &&ProcessId| process::presence(process) == Presence::Running;
        if let Some(known) = self.known.filter(is_alive) {
            return Some(known.clone());
        }
        if !is_alive(&self.child) {
            return None;
        }
        if is_runtime(self.child) {
            return Some(self.child.clone());
        }
        let table = ProcessTable::scan().ok()?;
        table
            .descendants(self.child)
            .into_iter()
            .map(|entry| &entry.id)
            .find(|id| is_runtime(id))
            .cloned()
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
