//! Text from outside never acts as an escape sequence or a tmux format.

use rig_lab::{Lab, Runtime};

use super::assert_harmless;
use crate::support::SLEEPER;

/// A new title, a cleared screen in eight bits, and text that runs backwards.
const STEERING: &str = "\x1b]0;title\x07\u{9b}2J\u{202e}";
const STEERING_IN_YAML: &str = r"\e]0;title\a\x9b2J\u202e";

/// Both for a person and as JSON, traced.
#[track_caller]
fn assert_harmless_both_ways(lab: &Lab, arguments: &[&str], shows: &str) {
    let traced = [arguments, &["-vv"]].concat();
    assert_harmless(&lab.rig(&traced), shows);
    assert_harmless(&lab.json(&traced), shows);
}

#[test]
fn text_from_arguments_specs_and_panes_cannot_steer_the_terminal() {
    let lab = crate::lab();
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
    let lab = crate::lab();
    lab.team(Runtime::PI, &["a"]);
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
    let lab = crate::lab();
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
