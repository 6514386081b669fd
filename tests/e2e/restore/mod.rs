//! What comes back after a stop or a crash. Truth is what the model is sent on the next prompt.

mod damage;
mod dialogs;
mod launches;
mod normal_use;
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

/// Leaves the seat's conversation for a new one, from the keyboard.
fn start_new_conversation(lab: &Lab, runtime: Runtime, seat: &str) {
    let (old, pane) = (lab.wait_state(seat, "idle").token(), lab.pane(seat));
    pane.submit(runtime.pick(["/clear", "/new", "/new"]));
    if runtime == Runtime::Codex {
        pane.wait_for("Where should the new conversation run?");
        pane.press(&["Enter"]);
    }
    lab.seat_when(seat, "holds a new conversation", |row| {
        row["resumeToken"].as_str().is_some_and(|token| token != old)
    });
}
