//! What a failed test prints of its lab. This runs during a panic, so it asserts nothing.

use std::fmt::Write;
use std::path::Path;

use serde_json::Value;

use crate::{Invocation, Lab, Signal, signal};

impl Lab {
    pub(crate) fn report(&self) -> String {
        let mut report = String::from("---- the model's last exchanges\n");
        for exchange in self.model().exchanges().iter().rev().take(6).rev() {
            let (request, reply) = (&exchange.request, &exchange.reply);
            let (messages, prompt) = (request.messages.len(), request.prompt());
            let _ = writeln!(report, "{messages} messages, prompt {prompt:.100}, reply {reply:?}");
        }

        report.push_str("---- processes\n");
        for process in self.processes() {
            let (pid, parent, command) = (process.pid, process.parent, process.command);
            let _ = writeln!(report, "{pid} (of {parent}) {command:.160}");
            // A test may have stopped tmux, which is needed below.
            signal(pid, Signal::CONT);
        }
        // Or it may have replaced tmux with a stand-in that hangs.
        self.reinstall("tmux");

        let seats = stdout_of(self.command(&["ps", "--nodes", "--json"]));
        let compact: String = seats.split_whitespace().collect();
        let _ = writeln!(report, "---- seats\n{compact:.6000}");
        for seat in serde_json::from_str::<Vec<Value>>(&seats).unwrap_or_default() {
            if let Some(socket) = seat["tmuxSocket"].as_str() {
                self.note_socket(Path::new(socket));
            }
        }

        for socket in self.sockets.lock().map(|sockets| sockets.clone()).unwrap_or_default() {
            let list = ["list-panes", "-aF#{pane_id} #{session_name}"];
            let panes = stdout_of(self.tmux(&socket, &list));
            for (id, name) in panes.lines().filter_map(|line| line.split_once(' ')).take(12) {
                let screen = stdout_of(self.tmux(&socket, &["capture-pane", "-p", "-t", id]));
                let lines: Vec<_> = screen.lines().filter(|line| !line.trim().is_empty()).collect();
                let _ = writeln!(report, "---- pane {id} {name}\n{}", lines.join("\n"));
            }
        }
        report
    }
}

fn stdout_of(invocation: Invocation) -> String {
    match invocation.into_command().output() {
        Ok(output) => String::from_utf8_lossy(&output.stdout).into_owned(),
        Err(_) => String::new(),
    }
}
