//! Gathers the evidence that [`crate::judge`] needs.

use rig_host::process::{self, Table};
use rig_host::{PaneRef, Tmux};
use rig_model::Check;
use rig_seat::{LiveStatus, PaneContent, RunDir, observe};
use rig_store::{LaunchRecord, Purpose};

use crate::judge::{self, AgentEvidence, Expected};
use crate::result::ProbeResult;

/// One launch of a seat.
pub struct ProbeTarget<'a> {
    pub launch: &'a LaunchRecord,
    /// What the launcher of this same launch reports.
    pub status: &'a LiveStatus,
    pub run_dir: &'a RunDir,
    pub pane: PaneRef,
}

impl ProbeTarget<'_> {
    /// `None` until the launcher has started its child.
    fn expected(&self) -> Option<Expected<'_>> {
        Some(Expected {
            pane: &self.pane,
            launcher: &self.status.launcher,
            child: self.status.child.as_ref()?,
            token: match &self.launch.purpose {
                Purpose::Resume { token } => Some(token),
                Purpose::Fresh { .. } => None,
            },
        })
    }
}

/// `None` if the launch is not an agent's, or its launcher has started nothing yet.
pub fn probe_agent(tmux: &Tmux, target: &ProbeTarget<'_>) -> Option<ProbeResult> {
    let expected = target.expected()?;
    let screen = tmux.screen(&target.pane);
    let content = screen.as_ref().map_or(PaneContent::Unread, PaneContent::Screen);
    let observation = observe(target.launch, target.status, target.run_dir, content)?;
    let lineage = observation.report.process.as_ref().map(process::lineage).unwrap_or_default();
    Some(judge::agent(&expected, AgentEvidence { screen, observation, lineage }))
}

/// `None` if the launcher has started nothing yet. Does not call tmux, which has just said that it
/// opened the pane.
pub fn probe_terminal(table: &Table, target: &ProbeTarget<'_>) -> Option<ProbeResult> {
    let expected = target.expected()?;
    Some(judge::terminal(&expected, &table.descendants(expected.launcher)))
}

/// For a launch whose launcher has not reported a child, so that only its pane can be checked.
pub fn probe_pane_only(tmux: &Tmux, pane: &PaneRef) -> ProbeResult {
    ProbeResult::pane_only(match tmux.screen(pane) {
        Ok(screen) if screen.is_dead => Check::failed("its pane is dead"),
        Ok(_) => Check::unknown("its launcher has not reported"),
        Err(error) => judge::unreadable_pane(&error),
    })
}
