//! The one way to ask a seat's agent what it is doing. `ps`, the pane probe, the observer and the
//! courier all ask here, so that they cannot read the same answer differently.

use rig_host::Screen;
use rig_model::{ConversationId, SeatState};
use rig_runtime::{Activity, Identity, Input, Observation, RunningPane, agent_of};
use rig_store::LaunchRecord;

use crate::run_dir::RunDir;
use crate::status::LiveStatus;

/// How much the caller has read of the seat's pane. Reading costs a call to tmux, so [`observe`]
/// leaves that to its caller.
#[derive(Debug, Clone, Copy)]
pub enum PaneContent<'a> {
    Unread,
    Title(&'a str),
    Screen(&'a Screen),
}

/// What an agent shows at one moment.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct SeatObservation {
    /// What the runtime's process reports of itself.
    pub report: Observation,
    /// What its input area shows: [`Input::Unrecognised`] if the screen was not read.
    pub input: Input,
}

/// `None` for a terminal, and until the launcher has started its child. Starts no process.
pub fn observe(
    launch: &LaunchRecord,
    status: &LiveStatus,
    run_dir: &RunDir,
    pane: PaneContent<'_>,
) -> Option<SeatObservation> {
    let (agent, location) = (agent_of(&launch.runtime)?, status.location(launch)?);
    let (title, screen) = match pane {
        PaneContent::Unread => (None, None),
        PaneContent::Title(title) => (Some(title), None),
        PaneContent::Screen(screen) => (Some(screen.title.as_str()), Some(screen)),
    };
    let running = RunningPane {
        child: status.child.as_ref()?,
        known: status.runtime.as_ref(),
        config_dir: &location.config_dir,
        run_dir: run_dir.path(),
        title,
    };
    let mut report = agent.observe(&running);
    let input = match screen.map(|screen| agent.read_screen(screen)) {
        None => Input::Unrecognised,
        Some(dialog @ Input::Dialog(_)) => dialog,
        Some(shown) => agent.reported_input(&running).unwrap_or(shown),
    };
    if let Some(conflict) = status.location_conflict() {
        report.identity = Identity::Unknown(conflict.to_owned());
    }
    Some(SeatObservation { report, input })
}

impl SeatObservation {
    pub fn state(&self) -> SeatState {
        match self.report.activity {
            Activity::Unreported => SeatState::Starting,
            Activity::Idle => SeatState::Idle,
            Activity::Busy => SeatState::Busy,
            Activity::NeedsInput => SeatState::NeedsInput,
        }
    }

    /// The conversation that the runtime holds, if it shows that in every way that check 4 asks for.
    pub fn proven_conversation(&self) -> Option<&ConversationId> {
        match &self.report.identity {
            Identity::Proven { token, .. } => Some(token),
            Identity::NeedsTitle { .. } | Identity::Unknown(_) => None,
        }
    }

    /// Also a conversation that only the pane's title has yet to confirm. That is enough to start
    /// recording it, and never enough to report it or send it mail.
    pub fn likely_conversation(&self) -> Option<&ConversationId> {
        match &self.report.identity {
            Identity::NeedsTitle { token } => token.as_ref(),
            Identity::Proven { .. } | Identity::Unknown(_) => self.proven_conversation(),
        }
    }
}
