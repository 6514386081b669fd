//! Commands that put a person's terminal in front of a seat, or of a whole team.

use std::borrow::Cow;
use std::process::Command;
use std::time::Duration;

use rig_model::{RigName, SeatState};
use tmux_interface::{AttachSession, LinkWindow, NewSession, SetOption, SwitchClient};

use super::client::{self, Step, set_pane_option, with_params};
use super::error::TmuxError;
use super::open::session_name;
use super::pane::{Pane, PaneRef};
use super::server::Tmux;
use crate::process;

/// Ends the name of a team view. No seat's session has a bracket in its name.
const VIEW_MARK: &str = "]";
const OWN_TMUX_TIMEOUT: Duration = Duration::from_secs(3);

/// Where a pane is shown.
struct PaneLocation {
    /// Session, window and pane by their ids, as a tmux target.
    target: String,
    server_pid: u32,
}

impl Tmux {
    /// The command to run in the person's terminal.
    pub fn attach_command(&self, pane: impl Into<PaneRef>) -> Result<Command, TmuxError> {
        let location = self.locations(&[pane.into()])?.remove(0);
        self.enter(location.server_pid, location.target, None)
    }

    /// As [`Tmux::attach_command`], for a view with one window for each pane, in this order. The
    /// view only links the seats' windows, and goes when the person leaves it.
    pub fn attach_team_command(&self, rig: &RigName, panes: &[Pane]) -> Result<Command, TmuxError> {
        let locations = self.locations(&panes.iter().map(PaneRef::from).collect::<Vec<_>>())?;
        let rig = session_name(rig.as_str());
        let view = format!("{rig} [{}{VIEW_MARK}", std::process::id());
        // A session cannot be empty, so it starts with a window that the first link replaces.
        let create = NewSession::new().detached().session_name(view.clone()).build();
        let mut chain = vec![with_params(create, ["cat", "-"])];
        chain.extend(locations.iter().zip(1..).map(|(location, index)| {
            let window = location.target.split('.').next().unwrap_or_default().to_owned();
            let link = LinkWindow::new().detached().kill().src_window(window);
            link.dst_window(format!("={view}:{index}")).build()
        }));
        client::run(&self.socket, &[chain])?;

        let target = format!("={view}:");
        let expire = SetOption::new().target_pane(target.clone()).build();
        let expire = with_params(expire, ["destroy-unattached", "on"]);
        self.enter(locations[0].server_pid, target, Some(expire))
    }

    /// Sets the state on each status line whose launcher has not set one.
    pub fn fill_in_states(&self, states: &[(&Pane, SeatState)]) -> Result<(), TmuxError> {
        let fill = |&(pane, state): &(&Pane, SeatState)| {
            let is_blank = format!("#{{?#{{@state}},0,{}}}", PaneRef::from(pane).is_this_launch());
            let set = set_pane_option(pane.id.to_string(), "@state", state.to_string());
            vec![client::when(pane.id, is_blank, &[set], &[])]
        };
        if states.is_empty() {
            return Ok(());
        }
        client::run(&self.socket, &states.iter().map(fill).collect::<Vec<_>>()).map(drop)
    }

    /// The locations of those panes that still exist, in order. Never empty.
    fn locations(&self, panes: &[PaneRef]) -> Result<Vec<PaneLocation>, TmuxError> {
        let rows = self.list_panes(
            "#{pane_id} #{s/.* //:@seat}\t#{pid}\t#{session_id}:#{window_id}.#{pane_id}\t#{session_name}",
        )?;
        let location = |pane: &PaneRef| {
            let key = format!("{} {}\t", pane.id, pane.launch);
            let shown = rows.lines().filter_map(|row| row.strip_prefix(&key));
            let mut fields = shown.min_by_key(|row| row.ends_with(VIEW_MARK))?.split('\t');
            Some(PaneLocation {
                server_pid: fields.next()?.parse().ok()?,
                target: fields.next()?.into(),
            })
        };
        let locations: Vec<_> = panes.iter().filter_map(location).collect();
        if locations.is_empty() { Err(TmuxError::PaneGone) } else { Ok(locations) }
    }

    fn enter(
        &self,
        server_pid: u32,
        target: String,
        first: Option<Step>,
    ) -> Result<Command, TmuxError> {
        let lineage = process::lineage(&process::current());
        let mut steps = Vec::from_iter(first);
        if lineage.iter().any(|ancestor| ancestor.id.pid == server_pid) {
            // Attaching from one of our own panes would show the server inside itself.
            steps.push(SwitchClient::new().target_session(target).build());
        } else {
            steps.push(AttachSession::new().target_session(target).build());
            if is_prefix_taken() {
                // tmux has no options for one client, so the status line looks it up in a list.
                let note = SetOption::new().global().append().format().build();
                steps.push(with_params(note, ["@nested", "<#{client_pid}>"]));
            }
        }
        let words: Vec<_> = steps.iter().map(Step::to_vec).collect();
        let mut command = client::command(&self.socket)?;
        // tmux knows some terminals by their answers. In Terminal.app before macOS 26, 24-bit
        // colours would come out as other ones.
        if std::env::var("COLORTERM").is_ok_and(|it| matches!(&*it, "truecolor" | "24bit")) {
            command.args(["-T", "RGB"]);
        }
        command.args(words.join(&Cow::from(";")).iter().map(|word| &**word));
        Ok(command)
    }
}

/// Whether this process runs in a tmux of the person's own, which would keep Ctrl-b for itself.
fn is_prefix_taken() -> bool {
    if std::env::var_os("TMUX").is_none_or(|server| server.is_empty()) {
        return false;
    }
    let mut ask = Command::new("tmux");
    ask.args(["display-message", "-p", "#{prefix} #{prefix2}"]);
    process::run_with_deadline(ask, &[], OWN_TMUX_TIMEOUT).is_ok_and(|answer| {
        String::from_utf8_lossy(&answer.stdout).split_whitespace().any(|key| key == "C-b")
    })
}
