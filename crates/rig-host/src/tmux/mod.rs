//! The tmux server of one `RIG_HOME`, with one session for each seat.

mod attach;
mod client;
mod error;
mod open;
mod pane;
mod settings;
mod socket;

use std::collections::HashSet;
use std::path::Path;

use rig_home::Home;
use tmux_interface::{
    CapturePane, CopyMode, DeleteBuffer, KillPane, ListPanes, PasteBuffer, RunShell, SendKeys,
    SetBuffer,
};

use self::client::{Step, print, set_pane_option, with_params};
pub use self::error::TmuxError;
pub use self::open::NewPane;
pub use self::pane::{Pane, PaneId, PaneRef};
use self::socket::Socket;
use crate::{Screen, Signal, process};

/// The server starts with the first pane and exits by itself with the last.
#[derive(Debug, Clone)]
pub struct Tmux {
    socket: Socket,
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

    /// Every seat's pane, in one call. Empty only when there is surely none.
    pub fn survey(&self) -> Result<Vec<Pane>, TmuxError> {
        let listed = self.list_panes(&format!("#{{pid}} {}", pane::FORMAT))?;
        let mut rows = listed.lines().filter_map(|row| row.split_once(' ')).peekable();
        let server = rows.peek().and_then(|(server, _)| server.parse().ok());
        let mut seen = HashSet::new();
        // A window that is linked into a team view is listed twice.
        let panes = rows.filter_map(|(_, row)| Pane::parse(row)).filter(|it| seen.insert(it.id));
        let panes: Vec<_> = panes.collect();
        // A tmux that keeps login records can miss a child's exit while it writes one.
        if panes.iter().any(|pane| pane.is_dead && pane.exit.is_none())
            && let Some(server) = server.and_then(process::identify)
        {
            let _ = process::signal(&server, Signal::Child);
        }
        Ok(panes)
    }

    fn list_panes(&self, format: &str) -> Result<String, TmuxError> {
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

    pub fn screen(&self, pane: impl Into<PaneRef>) -> Result<Screen, TmuxError> {
        const HEAD: &str = "#{pane_dead} #{cursor_flag} #{cursor_x} #{cursor_y} #{pane_title}";
        let pane = pane.into();
        let capture = CapturePane::new().stdout().escape_sequences();
        let capture = capture.target_pane(pane.id.to_string()).build();
        let reply = self.on_pane(&pane, vec![print(Some(pane.id.to_string()), HEAD), capture])?;
        let read = || {
            let (head, text) = reply.split_once('\n')?;
            let fields: Vec<_> = head.splitn(5, ' ').collect();
            let [dead, has_cursor, column, row, title] = fields[..] else { return None };
            let cursor = (has_cursor == "1").then_some((column.parse().ok()?, row.parse().ok()?));
            let screen = Screen::parse(text, cursor);
            Some(Screen { title: title.to_owned(), is_dead: dead == "1", ..screen })
        };
        read().ok_or_else(|| TmuxError::Failed("its description of a pane is unreadable".into()))
    }

    /// The last `lines` lines, scrollback included, as plain text with wrapped lines joined.
    pub fn capture(
        &self,
        pane: impl Into<PaneRef>,
        lines: usize,
    ) -> Result<rig_model::AgentText, TmuxError> {
        let pane = pane.into();
        let capture = CapturePane::new().stdout().join().start_line("-");
        let capture = capture.target_pane(pane.id.to_string()).build();
        Ok(Screen::parse(&self.on_pane(&pane, vec![capture])?, None).last_lines(lines))
    }

    /// Presses keys by their tmux names, such as `Enter`, `Down` or `C-c`.
    pub fn send_keys(&self, pane: impl Into<PaneRef>, keys: &[&str]) -> Result<(), TmuxError> {
        let pane = pane.into();
        self.type_into(&pane, vec![press(pane.id, keys)])
    }

    /// Pastes text, in brackets if the program asked for them, and presses Enter if `submit`.
    /// Control characters other than tabs and line feeds are left out.
    pub fn paste(
        &self,
        pane: impl Into<PaneRef>,
        text: &str,
        submit: bool,
    ) -> Result<(), TmuxError> {
        // Nothing runs in the server between the steps of one script, so one name serves all.
        const BUFFER: &str = "rig-paste";
        let pane = pane.into();
        let is_text = |c: &char| matches!(c, '\n' | '\t') || !c.is_control();
        let text: String = text.chars().filter(is_text).collect();
        let mut steps = Vec::new();
        if !text.is_empty() {
            let paste = PasteBuffer::new().bracket_codes().buffer_name(BUFFER);
            steps.push(with_params(SetBuffer::new().buffer_name(BUFFER).build(), [text]));
            steps.push(paste.target_pane(pane.id.to_string()).build());
            steps.push(DeleteBuffer::new().buffer_name(BUFFER).build());
        }
        steps.extend(submit.then(|| press(pane.id, &["Enter"])));
        self.type_into(&pane, steps)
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

    /// Tests and types in one step of the server: a paste into a dead pane crashes tmux 3.3a.
    fn type_into(&self, pane: &PaneRef, mut steps: Vec<Step>) -> Result<(), TmuxError> {
        const TAKES_NO_INPUT: &str = "#{||:#{pane_dead},#{pane_input_off}}";
        let target = pane.id.to_string();
        // In copy mode a paste loses its brackets and keys are swallowed.
        steps.insert(0, CopyMode::new().cancel().target_pane(target.clone()).build());
        let refuse = print(Some(target), "#{?pane_dead,dead,off}");
        let typed = client::when(pane.id, TAKES_NO_INPUT.into(), &[refuse], &steps);
        match self.on_pane(pane, vec![typed])?.trim_end() {
            "" => Ok(()),
            "dead" => Err(TmuxError::PaneDead),
            _ => Err(TmuxError::InputOff),
        }
    }

    /// Runs steps only if the pane still belongs to that launch, and gives what they printed.
    fn on_pane(&self, pane: &PaneRef, mut steps: Vec<Step>) -> Result<String, TmuxError> {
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

fn press(pane: PaneId, keys: &[&str]) -> Step {
    with_params(SendKeys::new().target_pane(pane.to_string()).build(), keys.iter().copied())
}
