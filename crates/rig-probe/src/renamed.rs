//! The former interface, until its callers have moved to the new one.

use rig_host::process::{self, Table};
use rig_host::{PaneRef, Tmux};
use rig_model::{Check, ProcessId, Token};
use rig_runtime::{Agent, Input, Running};
use rig_seat::SeatObservation;

use crate::judge::{self, AgentEvidence, Expected};
use crate::result::{LiveCheck, ProbeResult};

#[deprecated(note = "ProbeResult")]
pub type Reading = ProbeResult;

impl ProbeResult {
    #[deprecated(note = "pane_only")]
    pub fn blank(pane: Check) -> Self {
        Self::pane_only(pane)
    }

    pub fn awaited(&self) -> Option<&'static str> {
        self.first_unpassed().map(LiveCheck::as_str)
    }
}

pub struct Subject<'a> {
    pub pane: PaneRef,
    pub launcher: &'a ProcessId,
    pub running: Running<'a>,
    pub expected: Option<&'a Token>,
}

fn expected<'a>(it: &'a Subject<'_>) -> Expected<'a> {
    Expected { pane: &it.pane, launcher: it.launcher, child: it.running.child, token: it.expected }
}

pub fn look_at_agent(tmux: &Tmux, agent: &dyn Agent, subject: &Subject<'_>) -> ProbeResult {
    let screen = tmux.screen(&subject.pane);
    let title = screen.as_ref().ok().map(|screen| screen.title.as_str());
    let report = agent.observe(&Running { title, ..subject.running });
    let input = screen.as_ref().map_or(Input::Unrecognised, |screen| agent.read_screen(screen));
    let lineage = report.process.as_ref().map(process::lineage).unwrap_or_default();
    let observation = SeatObservation { report, input };
    judge::agent(&expected(subject), AgentEvidence { screen, observation, lineage })
}

pub fn look_at_terminal(table: &Table, subject: &Subject<'_>) -> ProbeResult {
    judge::terminal(&expected(subject), &table.descendants(subject.launcher))
}
