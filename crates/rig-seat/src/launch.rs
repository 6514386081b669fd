//! What a launcher is told: `launch.json`, and the command that starts it.

use std::path::Path;

use rig_home::{Home, Sealed};
use rig_model::{Address, LaunchId};
use rig_runtime::Agent;
use rig_store::{ConfigLocation, LaunchRecord};
use serde::{Deserialize, Serialize};

/// Set in every seat to its launch id, so that a launch's orphans can be told from other processes.
pub const LAUNCH_VARIABLE: &str = "RIG_LAUNCH";
/// Set in every seat to its run folder, so that a hook needs no lookup.
pub const RUN_DIR_VARIABLE: &str = "RIG_RUN_DIR";

/// Launchers outlive upgrades, so a field may be added with a default but never changed.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct LaunchFile {
    pub home: Home,
    pub address: Address,
    pub record: LaunchRecord,
    pub argv: Vec<String>,
    pub env: Sealed,
    pub is_interactive_shell: bool,
}

impl LaunchFile {
    /// The runtime's adapter, and where it keeps conversations. `None` for a terminal.
    pub fn agent(&self) -> Option<(&'static dyn Agent, &ConfigLocation)> {
        Some((rig_runtime::agent_of(&self.record.runtime)?, self.record.location.as_ref()?))
    }
}

/// The command of a seat's pane. It passes through tmux, so nothing in it is secret or long.
pub fn launcher_argv(home: &Home, address: &Address, launch: &LaunchId) -> Vec<String> {
    let text = |path: &Path| path.to_string_lossy().into_owned();
    vec![
        text(&home.program()),
        "__seat".to_owned(),
        text(&home.seat_run(address)),
        launch.to_string(),
    ]
}
