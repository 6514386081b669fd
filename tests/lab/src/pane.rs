//! A tmux pane, used as a person at its keyboard would.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::{Exchange, Invocation, Lab, PATIENCE, Runtime, eventually};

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
        let codex = r#"codex --no-daemon -c 'tui.status_line=["run-state"]'"#;
        let pane = self.by_hand(runtime.pick(["claude", codex, "pi"]));
        pane.wait_for(runtime.pick(["❯", "Ready", "stub-model"]));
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

    /// What helps to explain a failure. It runs during a panic, so it asserts nothing.
    pub(crate) fn report(&self) -> String {
        let mut report = String::from("---- the model's last exchanges\n");
        for exchange in self.model().exchanges().iter().rev().take(6).rev() {
            let (request, reply) = (&exchange.request, &exchange.reply);
            let (messages, prompt) = (request.messages.len(), request.prompt());
            let _ = writeln!(report, "{messages} messages, prompt {prompt:.100}, reply {reply:?}");
        }
        report.push_str("---- processes\n");
        for process in self.processes() {
            let _ = writeln!(
                report,
                "{} (of {}) {:.160}",
                process.pid, process.parent, process.command
            );
        }
        // A test may have stopped tmux, or replaced it with a stand-in that hangs.
        self.processes().iter().for_each(|process| crate::signal(process.pid, crate::Signal::CONT));
        self.reinstall("tmux");
        let printed = |invocation: Invocation| {
            let output = invocation.into_command().output();
            output
                .map(|output| String::from_utf8_lossy(&output.stdout).into_owned())
                .unwrap_or_default()
        };
        let rows = printed(self.command(&["ps", "--nodes", "--json"]));
        let _ =
            writeln!(report, "---- seats\n{:.6000}", rows.split_whitespace().collect::<String>());
        for row in serde_json::from_str::<Vec<serde_json::Value>>(&rows).unwrap_or_default() {
            row["tmuxSocket"].as_str().inspect(|socket| self.note_socket(Path::new(socket)));
        }
        for socket in self.sockets.lock().map(|sockets| sockets.clone()).unwrap_or_default() {
            let panes =
                printed(self.tmux(&socket, &["list-panes", "-aF#{pane_id} #{session_name}"]));
            for (id, name) in panes.lines().filter_map(|line| line.split_once(' ')).take(12) {
                let screen = printed(self.tmux(&socket, &["capture-pane", "-p", "-t", id]));
                let lines: Vec<_> = screen.lines().filter(|line| !line.trim().is_empty()).collect();
                let _ = writeln!(report, "---- pane {id} {name}\n{}", lines.join("\n"));
            }
        }
        report
    }
}

impl Pane<'_> {
    /// The process that tmux started.
    #[track_caller]
    pub fn pid(&self) -> u32 {
        let printed =
            self.tmux(&["display", "-p", "-t", &self.id, "#{pane_pid}"]).run().ok().stdout;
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
    pub fn resize(&self, columns: &str, rows: &str) {
        self.tmux(&["resize-window", "-t", &self.id, "-x", columns, "-y", rows]).run().ok();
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
        match self.model().wait_for(PATIENCE, is_wanted) {
            Some(exchange) => exchange,
            None => panic!("the model never got {what}"),
        }
    }
}
