//! What reaches a terminal, a pipe and tmux.

use std::process::Stdio;

use rig_lab::{Lab, Run, Runtime, eventually};

use super::{SLEEPER, in_terminal};
use crate::lab;

/// A new title, a cleared screen in eight bits, and text that runs backwards.
const STEERING: &str = "\x1b]0;title\x07\u{9b}2J\u{202e}";
const STEERING_IN_YAML: &str = r"\e]0;title\a\x9b2J\u202e";

#[track_caller]
fn assert_harmless(run: &Run, shows: &str) {
    let printed = format!("{}{}", run.stdout, run.stderr);
    assert!(printed.contains(shows), "{shows:?} is not in {printed:?}");
    let steers = |c: char| (c.is_control() && !matches!(c, '\n' | '\t')) || c == '\u{202e}';
    assert!(!printed.contains(steers), "{printed:?}");
}

/// Both for a person and as JSON, traced.
#[track_caller]
fn assert_harmless_both_ways(lab: &Lab, arguments: &[&str], shows: &str) {
    let traced = [arguments, &["-vv"]].concat();
    assert_harmless(&lab.rig(&traced), shows);
    assert_harmless(&lab.json(&traced), shows);
}

#[test]
fn text_from_arguments_specs_and_panes_cannot_steer_the_terminal() {
    let lab = lab();
    let word = format!("odd{STEERING}");
    assert_harmless_both_ways(&lab, &[&word], "odd");
    assert_harmless_both_ways(&lab, &["down", "--wait", &word], "odd");
    assert_harmless_both_ways(&lab, &["capture", &word], "odd");
    // With colour on, clap would pass on what it quotes.
    let coloured = lab.command(&[&word]).env("CLICOLOR_FORCE", "1").run().stderr;
    assert!(coloured.contains("odd") && !coloured.contains(['\x07', '\u{9b}']), "{coloured:?}");

    lab.spec(&[format!("id: a, \"odd{STEERING_IN_YAML}\": 1")]);
    assert_harmless_both_ways(&lab, &["spec", "validate"], "odd");

    lab.write("noise", format!("odd{STEERING}\n"));
    lab.spec(&[
        "id: a, runtime: terminal, command: cat noise; sleep 600".to_owned(),
        format!("id: b, {SLEEPER}, cwd: \"odd{STEERING_IN_YAML}\""),
    ]);
    assert_harmless_both_ways(&lab, &["up"], "odd");
    lab.pane("dev.a").wait_for("odd");
    for command in [&["capture", "dev.a"][..], &["ps", "--nodes"], &["receipt", "show", "dev.b"]] {
        assert_harmless_both_ways(&lab, command, "odd");
    }
    assert_eq!(lab.seat("dev.b").text("cwd"), lab.project().join(word).to_str().unwrap());
}

#[test]
fn text_from_a_transcript_cannot_steer_the_terminal() {
    let lab = lab();
    lab.team(Runtime::Pi, &["a"]);
    lab.up();
    lab.say("dev.a", "hello");
    let file = lab.seat("dev.a").transcript();
    lab.down();
    let mut record: serde_json::Value =
        serde_json::from_str(lab.read(&file).lines().last().unwrap()).unwrap();
    record["parentId"] = std::mem::replace(&mut record["id"], "0dd0dd00".into());
    record["message"]["content"][0]["text"] = format!("odd{STEERING}").into();
    lab.write(&file, format!("{}{record}\n", lab.read(&file)));
    assert_harmless_both_ways(&lab, &["transcript", "dev.a"], "odd");
}

#[test]
fn text_from_a_spec_or_a_pane_is_no_format_to_tmux() {
    let lab = lab();
    let format = "#(cd; touch ran) #{pane_id} #[bg=red]";
    let folder = "#{pane_id} #(cd; touch ran)";
    lab.write(format!("{folder}/noise"), format!("\x1b]2;{format}\x07\x1bk{format}\x1b\\"));
    lab.spec(&[format!(
        "id: a, runtime: terminal, label: '{format}', cwd: '{folder}', command: 'cat noise; pwd; sleep 600'"
    )]);
    lab.up();
    let viewer = lab.by_hand("rig attach team");
    viewer.wait_for(&format!("project/{folder}"));
    viewer.wait_for("Ctrl-b d");
    let status = viewer.screen().lines().last().unwrap().to_owned();
    assert!(status.contains("dev") && !status.contains('%'), "{status}");
    lab.down();
    assert!(!lab.home().join("ran").exists());
}

#[test]
fn a_terminal_gets_colour_and_lines_that_fit_and_a_pipe_gets_neither() {
    let lab = lab();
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
    let lab = lab();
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
