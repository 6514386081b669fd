//! The first five minutes, and the conventions that every command keeps.

mod doctor;
mod getting_started;
mod init;
mod manual;
mod output;
mod shell;

use rig_lab::{Lab, Pane};

const SLEEPER: &str = "runtime: terminal, command: sleep 600";

/// Runs a line of shell in a real terminal of this width, and returns the pane once it has ended.
fn in_terminal<'lab>(lab: &'lab Lab, columns: usize, line: &str) -> Pane<'lab> {
    let pane = lab.by_hand(&format!("stty cols {columns}; {line}; echo \"[ended $?]\"; sleep 600"));
    pane.wait_for("[ended ");
    pane
}
