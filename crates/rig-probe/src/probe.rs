//! Gathers the evidence that [`crate::judge`] needs.

use rig_host::process::{self, ProcessTable};
use rig_host::{PaneRef, Tmux};
use rig_model::{Check, ProcessId};
use rig_seat::{LiveStatus, PaneContent, RunDir, observe};
use rig_store::{LaunchPurpose, LaunchRecord};

use crate::judge::{self, AgentEvidence, Expected};
use crate::result::ProbeResult;

/// One launch of a seat, whose launcher has started its child.
pub struct ProbeTarget<'a> {
    launch: &'a LaunchRecord,
    status: &'a LiveStatus,
    run_dir: &'a RunDir,
    pane: PaneRef,
    child: &'a ProcessId,
}

impl<'a> ProbeTarget<'a> {
    /// `status` is of this same launch. `None` until its launcher has started something.
    pub fn new(
        launch: &'a LaunchRecord,
        status: &'a LiveStatus,
        run_dir: &'a RunDir,
        pane: PaneRef,
    ) -> Option<Self> {
        Some(Self { launch, status, run_dir, pane, child: status.child.as_ref()? })
    }

    fn expected(&self) -> Expected<'_> {
        Expected {
            pane: &self.pane,
            launcher: &self.status.launcher,
            child: self.child,
            token: match &self.launch.purpose {
                LaunchPurpose::Resume { token } => Some(token),
                LaunchPurpose::Fresh { .. } => None,
            },
        }
    }
}

pub fn probe_agent(tmux: &Tmux, target: &ProbeTarget<'_>) -> ProbeResult {
    let screen = tmux.screen(&target.pane);
    let content = screen.as_ref().map_or(PaneContent::Unread, PaneContent::Screen);
    let Some(observation) = observe(target.launch, target.status, target.run_dir, content) else {
        // A repair shell that was opened with no config folder for its runtime.
        return judge::no_runtime(&target.pane, &screen);
    };
    let lineage = observation.report.process.as_ref().map(process::lineage).unwrap_or_default();
    judge::agent(&target.expected(), AgentEvidence { screen, observation, lineage })
}

/// Does not call tmux, which has just said that it opened the pane.
pub fn probe_terminal(table: &ProcessTable, target: &ProbeTarget<'_>) -> ProbeResult {
    judge::terminal(&target.expected(), &table.descendants(&target.status.launcher))
}

/// For a launch whose launcher has not reported a child, so that only its pane can be checked.
pub fn probe_pane_only(tmux: &Tmux, pane: &PaneRef) -> ProbeResult {
    ProbeResult::pane_only(match tmux.screen(pane) {
        Ok(screen) if screen.is_dead => Check::failed("its pane is dead"),
        Ok(_) => Check::unknown("its launcher has not reported"),
        Err(error) => judge::unreadable_pane(&error),
    })
}
