//! What comes back after a stop or a crash. Truth is what the model is sent on the next prompt.

mod damage;
mod dialogs;
mod edits;
mod launches;
mod normal_use;
mod races;
mod rewinds;
mod settings;
mod stops;
mod unseen;

use rig_lab::{Lab, Run, Runtime};
use serde_json::json;

const A: &str = "dev.a";
const B: &str = "dev.b";
const TURNS: [&str; 3] =
    ["first comes the tulip", "second comes the heron", "third comes the anvil"];
const TERMINAL: &str = "id: sh, runtime: terminal, command: sleep 3600";

/// A running rig whose one seat, [`A`], has had these turns; and that seat's token.
fn lab_after(runtime: Runtime, turns: &[&str]) -> (Lab, String) {
    let lab = crate::lab();
    lab.team(runtime, &["a"]);
    let token = launch_and_say(&lab, turns);
    (lab, token)
}

/// Launches the rig for the first time, gives [`A`] these turns, and returns its token.
#[track_caller]
fn launch_and_say(lab: &Lab, turns: &[&str]) -> String {
    let first = lab.up();
    first.expect_seat(A, "fresh/first_launch");
    assert_eq!(first.json()["rigResult"], json!(null));
    say_all(lab, A, turns)
}

#[track_caller]
fn say_all(lab: &Lab, seat: &str, turns: &[&str]) -> String {
    for turn in turns {
        lab.say(seat, turn);
    }
    lab.seat(seat).token()
}

/// `resumed` under this token, on five passed checks and with no loss.
#[track_caller]
fn assert_resumed(run: &Run, seat: &str, token: &str) {
    let node = run.expect_seat(seat, "resumed");
    assert_eq!(
        (&node["resumeToken"], &node["action"]),
        (&json!(token), &json!("launched")),
        "{run}"
    );
    let receipt = run.receipt(seat);
    for check in ["history", "pane", "process", "identity", "ready"] {
        assert_eq!(receipt["checks"][check]["result"], "passed", "{check} in {receipt:#}");
    }
    assert_eq!(receipt["loss"], json!(null), "{receipt:#}");
}

/// As [`assert_resumed`], and nothing had to be repaired.
#[track_caller]
fn assert_plainly_resumed(run: &Run, seat: &str, token: &str) {
    assert_resumed(run, seat, token);
    assert_eq!(run.receipt(seat)["repairs"], json!([]), "{run}");
}

/// Kills everything, and expects [`A`] back with no repair and no alarm.
#[track_caller]
fn crash_and_restore(lab: &Lab, token: &str) -> Run {
    lab.crash();
    let run = lab.up();
    assert_plainly_resumed(&run, A, token);
    assert_eq!(run.json()["rigResult"], "fully_restored", "{run}");
    assert_eq!(run.json()["warnings"], json!([]), "{run}");
    run
}

/// Waits until the text is in the transcript of [`A`], and that seat is at rest.
#[track_caller]
fn wait_until_saved(lab: &Lab, text: &str) {
    lab.seat_when(A, &format!("has saved {text:?}"), |row| {
        row.state() == "idle" && lab.read(row.transcript()).contains(text)
    });
}

/// The detail of the outcome of [`A`] holds these words.
#[track_caller]
fn assert_says(run: &Run, words: &str) {
    assert!(run.node(A)["detail"].as_str().unwrap().contains(words), "no {words:?} in\n{run}");
}
