//! The server, and the calls that list and close its panes.

use std::collections::HashSet;
use std::path::Path;

use rig_home::Home;
use tmux_interface::{KillPane, ListPanes, RunShell};

use super::client::{self, Step, print, set_pane_option, with_params};
use super::error::TmuxError;
use super::pane::{self, Pane, PaneRef};
use super::socket::Socket;
use crate::process::{self, Signal};

/// The server starts with the first pane and exits by itself with the last.
#[derive(Debug, Clone)]
pub struct Tmux {
    pub(super) socket: Socket,
}

impl Tmux {
    pub fn new(home: &Home) -> Self {
        Self { socket: Socket::of(home) }
    }

    /// A path for `tmux -S`.
    pub fn socket(&self) -> &Path {
        self.socket.path()
    }

    /// Such as `3.3a`.
    pub fn version(&self) -> Result<String, TmuxError> {
        client::version()
    }

    /// Every seat's pane, in one call. Empty only when it is certain that there are none.
    pub fn panes(&self) -> Result<Vec<Pane>, TmuxError> {
        let listed = self.list_panes(&format!("#{{pid}} {}", pane::FORMAT))?;
        let mut rows = listed.lines().filter_map(|row| row.split_once(' ')).peekable();
        let server = rows.peek().and_then(|(server, _)| server.parse().ok());
        let mut seen = HashSet::new();
        // A window that is linked into a team view is listed twice.
        let panes = rows.filter_map(|(_, row)| Pane::parse(row)).filter(|it| seen.insert(it.id));
        let panes: Vec<_> = panes.collect();
        // A tmux that keeps login records can miss a child's exit while it writes one. Another
        // SIGCHLD makes it collect the child.
        if panes.iter().any(|pane| pane.is_dead && pane.exit.is_none())
            && let Some(server) = server.and_then(process::identify)
        {
            let _ = process::signal(&server, Signal::Child);
        }
        Ok(panes)
    }

    pub(super) fn list_panes(&self, format: &str) -> Result<String, TmuxError> {
        let listed = client::query(&self.socket, ListPanes::new().all().format(format).build());
        match listed {
            Err(TmuxError::NoServer) => Ok(String::new()),
            listed => listed,
        }
    }

    /// Removes panes, live or dead. One that is gone already is no error.
    pub fn close<P: Into<PaneRef>>(
        &self,
        panes: impl IntoIterator<Item = P>,
    ) -> Result<(), TmuxError> {
        let kill = |pane: PaneRef| {
            let kill = KillPane::new().target_pane(pane.id.to_string()).build();
            vec![client::when(pane.id, pane.is_this_launch(), &[kill], &[])]
        };
        let script: Vec<_> = panes.into_iter().map(Into::into).map(kill).collect();
        if script.is_empty() {
            return Ok(());
        }
        match client::run(&self.socket, &script) {
            Ok(_) | Err(TmuxError::NoServer) => Ok(()),
            Err(error) => Err(error),
        }
    }

    /// Sets the word that the status line shows beside the seat's name.
    pub fn set_state(&self, pane: impl Into<PaneRef>, state: &str) -> Result<(), TmuxError> {
        let pane = pane.into();
        // The status line reads `#[…]` as a style, even in a value.
        let state: String = state.chars().filter(|c| *c != '#' && !c.is_control()).collect();
        self.on_pane(&pane, vec![set_pane_option(pane.id.to_string(), "@state", state)]).map(drop)
    }

    /// Has the server start a shell command, which then descends from no seat and ends with none.
    pub fn run_outside_seats(&self, command: &str) -> Result<(), TmuxError> {
        // tmux expands formats in the command, and shows its output or its failure in a pane.
        let quiet = format!("{} >/dev/null 2>&1 || :", command.replace('#', "##"));
        let step = with_params(RunShell::new().background().build(), [quiet]);
        client::run(&self.socket, &[vec![step]]).map(drop)
    }

    /// Runs steps only if the pane still belongs to that launch, and returns what they printed.
    pub(super) fn on_pane(
        &self,
        pane: &PaneRef,
        mut steps: Vec<Step>,
    ) -> Result<String, TmuxError> {
        steps.insert(0, print(None, "found"));
        let guarded = client::when(pane.id, pane.is_this_launch(), &steps, &[]);
        match client::run(&self.socket, &[vec![guarded]]) {
            Ok(reply) => {
                reply.strip_prefix("found\n").map(str::to_owned).ok_or(TmuxError::PaneGone)
            }
            Err(TmuxError::NoServer) => Err(TmuxError::PaneGone),
            Err(error) => Err(error),
        }
    }
}
