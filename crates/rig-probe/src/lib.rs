//! Watches a launched pane, and turns what it sees into checks 2 to 5. It sends no prompt, and
//! presses no key.

mod judge;

use rig_host::process::{self, Entry, Table};
use rig_host::{PaneRef, Screen, Tmux, TmuxError};
use rig_model::{ProcessId, Token};
use rig_runtime::{Agent, Input, Observation, Running};

pub use judge::Reading;

/// One launch of a seat.
pub struct Subject<'a> {
    pub pane: PaneRef,
    /// The process that tmux started in the pane.
    pub launcher: &'a ProcessId,
    pub running: Running<'a>,
    /// `None` where the runtime chooses the token of a new conversation.
    pub expected: Option<&'a Token>,
}

/// All that one look at an agent's pane found.
struct Sighting {
    screen: Result<Screen, TmuxError>,
    input: Input,
    observation: Observation,
    /// The runtime's process, then its ancestors.
    lineage: Vec<Entry>,
}

pub fn look_at_agent(tmux: &Tmux, agent: &dyn Agent, subject: &Subject<'_>) -> Reading {
    let screen = tmux.screen(&subject.pane);
    let title = screen.as_ref().ok().map(|screen| screen.title.as_str());
    let observation = agent.observe(&Running { title, ..subject.running });
    let input = screen.as_ref().map_or(Input::Unrecognised, |screen| agent.read_screen(screen));
    let lineage = observation.process.as_ref().map(process::lineage).unwrap_or_default();
    judge::agent(subject, Sighting { screen, input, observation, lineage })
}

/// A terminal has no way to say that it is ready. One whose processes all wait for something has at
/// least not failed at once. It asks nothing of tmux, which has just said that it opened the pane.
pub fn look_at_terminal(table: &Table, subject: &Subject<'_>) -> Reading {
    let tree = table.descendants(subject.launcher);
    judge::terminal(subject, &tree)
}
