//! Commands that put a person's terminal in front of a seat, or of a whole team.

use std::process::Command;

use rig_model::RigName;
use tmux_interface::{AttachSession, LinkWindow, NewSession, SetOption, SwitchClient};

use super::client::{self, Step, with_params};
use super::open::session_name;
use super::{Pane, PaneRef, Tmux, TmuxError};
use crate::process;

/// Ends the name of a team view. No seat's session has a bracket in its name.
const VIEW_MARK: &str = "]";

/// Where a pane is shown.
struct Place {
    /// Session, window and pane by their ids, as a tmux target.
    target: String,
    server_pid: u32,
}

impl Tmux {
    /// The command to run in the person's terminal.
    pub fn attach_command(&self, pane: impl Into<PaneRef>) -> Result<Command, TmuxError> {
        let place = self.places(&[pane.into()])?.remove(0);
        self.enter(place.server_pid, place.target, None)
    }

    /// As [`Tmux::attach_command`], for a view with one window for each pane, in this order. The
    /// view only links the seats' windows, and goes when the person leaves it.
    pub fn attach_team_command(&self, rig: &RigName, panes: &[Pane]) -> Result<Command, TmuxError> {
        let places = self.places(&panes.iter().map(PaneRef::from).collect::<Vec<_>>())?;
        let rig = session_name(rig.as_str());
        let view = format!("{rig} [{}{VIEW_MARK}", std::process::id());
        // A session cannot be empty, so it starts with a window that the first link replaces.
        let create = NewSession::new().detached().session_name(view.clone()).build();
        let mut chain = vec![with_params(create, ["cat", "-"])];
        chain.extend(places.iter().zip(1..).map(|(place, index)| {
            let window = place.target.split('.').next().unwrap_or_default().to_owned();
            let link = LinkWindow::new().detached().kill().src_window(window);
            link.dst_window(format!("={view}:{index}")).build()
        }));
        client::run(&self.socket, &[chain])?;

        let target = format!("={view}:");
        let expire = SetOption::new().target_pane(target.clone()).build();
        let expire = with_params(expire, ["destroy-unattached", "on"]);
        self.enter(places[0].server_pid, target, Some(expire))
    }

    /// The places of those panes that still exist, in order. Never empty.
    fn places(&self, panes: &[PaneRef]) -> Result<Vec<Place>, TmuxError> {
        let rows = self.list_panes(
            "#{pane_id} #{s/.* //:@seat}\t#{pid}\t#{session_id}:#{window_id}.#{pane_id}\t#{session_name}",
        )?;
        let place = |pane: &PaneRef| {
            let key = format!("{} {}\t", pane.id, pane.launch);
            let shown = rows.lines().filter_map(|row| row.strip_prefix(&key));
            let mut fields = shown.min_by_key(|row| row.ends_with(VIEW_MARK))?.split('\t');
            Some(Place { server_pid: fields.next()?.parse().ok()?, target: fields.next()?.into() })
        };
        let places: Vec<_> = panes.iter().filter_map(place).collect();
        if places.is_empty() { Err(TmuxError::PaneGone) } else { Ok(places) }
    }

    fn enter(
        &self,
        server_pid: u32,
        target: String,
        first: Option<Step>,
    ) -> Result<Command, TmuxError> {
        let lineage = process::lineage(&process::current());
        let enter = if lineage.iter().any(|ancestor| ancestor.id.pid == server_pid) {
            // Attaching from one of our own panes would show the server inside itself.
            SwitchClient::new().target_session(target).build()
        } else {
            AttachSession::new().target_session(target).build()
        };
        let mut command = client::command(&self.socket)?;
        if let Some(first) = first {
            command.args(first.to_vec().iter().map(|word| &**word)).arg(";");
        }
        command.args(enter.to_vec().iter().map(|word| &**word));
        Ok(command)
    }
}
