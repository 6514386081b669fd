//! What goes to a terminal, a pipe and stderr.

use std::process::Stdio;

use rig_lab::{Lab, Pane, eventually};

use super::assert_harmless;
use crate::support::{SLEEPER, SLEEPING_SH};

/// Runs a line of shell in a real terminal of this width, and returns the pane once it has ended.
fn in_terminal<'lab>(lab: &'lab Lab, columns: usize, line: &str) -> Pane<'lab> {
    let pane = lab.by_hand(&format!("stty cols {columns}; {line}; echo \"[ended $?]\"; sleep 600"));
    pane.wait_for("[ended ");
    pane
}

#[test]
fn a_terminal_gets_colour_and_lines_that_fit_and_a_pipe_gets_neither() {
    let lab = crate::lab();
    lab.spec(&[format!("id: implementer, {SLEEPER}"), format!("id: b, {SLEEPER}, cwd: gone")]);
    let piped = lab.rig(&["up"]).exits(1);
    assert_harmless(&piped, "failed");

    for columns in [60, 80] {
        let commands = "rig up; rig ps; rig receipt show dev.implementer";
        let screen = in_terminal(&lab, columns, commands).screen();
        // A command that is wrapped could not be pasted.
        let mut lines = screen.lines().filter(|line| !line.trim_start().starts_with("rig "));
        assert!(screen.contains("identity"), "{screen}");
        assert!(lines.all(|line| line.trim_end().chars().count() <= columns), "{screen}");
    }

    let socket = lab.root().join("tmp/by-hand");
    for (variable, is_coloured) in [("", true), ("NO_COLOR=1", false)] {
        in_terminal(&lab, 80, &format!("for word in ps --help pss; do {variable} rig $word; done"));
        let screen = lab.tmux(&socket, &["capture-pane", "-peS-"]).run().ok().stdout;
        assert_eq!(screen.contains('\x1b'), is_coloured, "{screen}");
    }
}

#[test]
fn a_closed_pipe_is_no_failure() {
    let lab = crate::lab();
    for (arguments, code) in [
        (&["ps"][..], 0),
        (&["ps", "--json", "-vv"], 0),
        (&["--help"], 0),
        (&["completions", "zsh"], 0),
        (&["down", "nothing"], 2),
        (&["nonsense"], 2),
    ] {
        let closed = || Stdio::from(std::io::pipe().unwrap().1);
        let mut command = lab.command(arguments).into_command();
        let mut child = command.stdout(closed()).stderr(closed()).spawn().unwrap();
        eventually("rig has ended", || child.try_wait().unwrap().is_some());
        assert_eq!(child.wait().unwrap().code(), Some(code), "{arguments:?}");
    }
}

#[test]
fn tracing_goes_to_stderr_only_when_asked_for() {
    let lab = crate::lab();
    lab.spec(&[SLEEPING_SH]);
    assert_eq!(lab.up().stderr, "");
    assert!(lab.json(&["-v", "up"]).ok().stderr.contains("DEBUG"));
    assert!(lab.command(&["down"]).env("RIG_LOG", "debug").run().ok().stderr.contains("DEBUG"));
}
