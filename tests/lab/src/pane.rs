//! A tmux pane, used as a person at its keyboard would.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::{Exchange, Invocation, Lab, Runtime, Step, TIMEOUT, eventually};

#[derive(Clone)]
pub struct Pane<'lab> {
    lab: &'lab Lab,
    socket: PathBuf,
    id: String,
}

impl Lab {
    /// The pane of a seat.
    #[track_caller]
    pub fn pane(&self, seat: &str) -> Pane<'_> {
        let row = self.seat(seat);
        Pane { lab: self, socket: row.text("tmuxSocket").into(), id: row.text("paneId").into() }
    }

    /// Runs a shell command in the project, in a tmux server that `rig` knows nothing of.
    pub fn by_hand(&self, command: &str) -> Pane<'_> {
        let socket = self.root().join("tmp/by-hand");
        let open =
            ["-f", "/dev/null", "new-session", "-dP", "-x120", "-y40", "-F#{pane_id}", command];
        let id = self.tmux(&socket, &open).run().ok().stdout.trim().to_owned();
        self.note_socket(&socket);
        Pane { lab: self, socket, id }
    }

    /// As [`Lab::by_hand`], for an agent in a new conversation. Returns once it takes input.
    #[track_caller]
    pub fn agent_by_hand(&self, runtime: Runtime) -> Pane<'_> {
        let pane = self.by_hand(runtime.start_command);
        pane.wait_for(runtime.screen.ready);
        pane
    }

    pub fn tmux(&self, socket: &Path, arguments: &[&str]) -> Invocation {
        self.program("tmux", &[&["-u", "-S", &socket.to_string_lossy()], arguments].concat())
    }

    pub(crate) fn note_socket(&self, socket: &Path) {
        if let Ok(mut sockets) = self.sockets.lock() {
            sockets.insert(socket.to_owned());
        }
    }
}

impl Pane<'_> {
    /// The process that tmux started.
    #[track_caller]
    pub fn pid(&self) -> u32 {
        self.number("#{pane_pid}")
    }

    /// From 0, whether or not the cursor is shown.
    #[track_caller]
    pub fn cursor_column(&self) -> u32 {
        self.number("#{cursor_x}")
    }

    #[track_caller]
    fn number(&self, format: &str) -> u32 {
        let printed = self.tmux(&["display", "-p", "-t", &self.id, format]).run().ok().stdout;
        printed.trim().parse().expect("the pane exists")
    }

    #[track_caller]
    pub fn screen(&self) -> String {
        self.tmux(&["capture-pane", "-pJ", "-t", &self.id]).run().ok().stdout
    }

    #[track_caller]
    pub fn wait_for(&self, text: &str) {
        eventually(&format!("pane {} shows {text:?}", self.id), || self.screen().contains(text));
    }

    /// Presses keys by their tmux names, such as `Enter` or `C-c`.
    #[track_caller]
    pub fn press(&self, keys: &[&str]) {
        self.tmux(&[&["send-keys", "-t", &self.id], keys].concat()).run().ok();
    }

    /// As when a person attaches from a terminal of this size.
    #[track_caller]
    pub fn resize(&self, columns: u16, rows: u16) {
        let (columns, rows) = (format!("-x{columns}"), format!("-y{rows}"));
        self.tmux(&["resize-window", "-t", &self.id, &columns, &rows]).run().ok();
    }

    /// Leaves text in the input area, unsent.
    #[track_caller]
    pub fn paste(&self, text: &str) {
        // Pasting into a dead pane would bring down a tmux 3.3a server.
        let paste = format!("paste-buffer -dp -b lab{0} -t {0}", self.id);
        let buffer = format!("lab{}", self.id);
        let load = ["load-buffer", "-b", &buffer, "-", ";"];
        let guarded = ["if-shell", "-F", "-t", &self.id, "#{pane_dead}", "display -p dead", &paste];
        let run = self.tmux(&[&load[..], &guarded].concat()).stdin(text).run().ok();
        assert!(run.stdout.is_empty(), "pane {} is dead", self.id);
    }

    /// Pastes a line and presses Enter.
    #[track_caller]
    pub fn submit(&self, text: &str) {
        self.paste(text);
        self.press(&["Enter"]);
    }

    #[track_caller]
    pub fn perform(&self, steps: &[Step]) {
        for step in steps {
            match step {
                Step::Submit(text) => self.submit(text),
                Step::Press(key) => self.press(&[key]),
                Step::WaitFor(text) => self.wait_for(text),
            }
        }
    }

    /// Submits a prompt to an agent, and returns the first request that carries it.
    #[track_caller]
    pub fn prompt(&self, prompt: &str) -> Arc<Exchange> {
        let first = self.lab.model().exchanges().len();
        self.submit(prompt);
        self.lab.exchange(&format!("the prompt {prompt:?}"), |exchange| {
            exchange.number >= first && exchange.request.prompt().contains(prompt.trim())
        })
    }

    fn tmux(&self, arguments: &[&str]) -> Invocation {
        self.lab.tmux(&self.socket, arguments)
    }
}

impl Lab {
    /// Waits for the oldest main request that is `wanted`. `what` names it in a failure.
    #[track_caller]
    pub fn exchange(&self, what: &str, wanted: impl Fn(&Exchange) -> bool) -> Arc<Exchange> {
        let is_wanted = |exchange: &Exchange| exchange.request.is_main() && wanted(exchange);
        match self.model().wait_for(TIMEOUT, is_wanted) {
            Some(exchange) => exchange,
            None => panic!("the model never got {what}"),
        }
    }
}
