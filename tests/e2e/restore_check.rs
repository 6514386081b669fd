//! `restore-check` says what `up` then does.

use std::fs;

use rig_lab::{Lab, Runtime};
use serde_json::{Value, json};

use crate::support::conversations::lab_after;
use crate::support::state::file_contents;
use crate::support::{A, TULIP, column};

/// Expects this verdict, and troubles in exactly these checks, each with a remedy.
#[track_caller]
fn expect(lab: &Lab, verdict: &str, troubled: &[&str]) -> Value {
    let run = lab.json(&["restore-check"]).exits(i32::from(verdict == "not_restorable"));
    let mut node = run.node(A);
    let checks = node["checks"].as_array_mut().unwrap();
    // The machine's own disk may be nearly full.
    checks.retain(|it| it["verdict"] != "restorable" && it["check"] != "disk");
    assert!(checks.iter().all(|check| check["remedy"].is_string()), "{run}");
    assert_eq!(column(&node["checks"], "check"), json!(troubled), "{run}");
    assert_eq!(
        (&node["verdict"], &run.json()["verdict"]),
        (&json!(verdict), &json!(verdict)),
        "{run}"
    );
    node
}

#[test]
fn each_trouble_is_named_with_its_remedy() {
    let (lab, conversation_id) = lab_after(Runtime::CLAUDE_CODE, &[TULIP]);
    let (transcript, vault) =
        (lab.seat(A).transcript(), lab.rig_home().join("vault").join(&conversation_id));
    expect(&lab, "restorable", &[]);

    lab.prompt(A, "HOLD: open");
    lab.wait_state(A, "busy");
    expect(&lab, "restorable_with_caveats", &["turn"]);
    lab.model().release("open");
    lab.seat_when(A, "has the turn on record", |row| {
        row.state() == "idle" && row.recorded_messages() >= 4
    });

    fs::remove_file(&transcript).unwrap();
    lab.seat_when(A, "warns of its transcript", |row| row["warnings"] != json!([]));
    expect(&lab, "restorable_with_caveats", &["recording"]);

    lab.down();
    let before = (file_contents(&lab.rig_home()), file_contents(&lab.home()));
    expect(&lab, "restorable_with_caveats", &["stopped"]);
    assert!(
        before == (file_contents(&lab.rig_home()), file_contents(&lab.home())),
        "it changed a file"
    );

    lab.uninstall("claude");
    expect(&lab, "not_restorable", &["program", "stopped"]);
    lab.reinstall("claude");
    lab.trust(&[]);
    expect(&lab, "not_restorable", &["trust", "stopped"]);
    lab.trust(&[&lab.project()]);

    let (key, away) = (lab.home().join(".config/rig/key"), lab.root().join("away"));
    fs::rename(&key, &away).unwrap();
    expect(&lab, "not_restorable", &["environment", "stopped"]);
    fs::rename(&away, &key).unwrap();

    fs::rename(&vault, &away).unwrap();
    expect(&lab, "not_restorable", &["history", "vault", "stopped"]);
    lab.json(&["up"]).exits(1).expect_seat(A, "awaiting-decision");
    assert_eq!(lab.json(&["drill"]).exits(1).node(A)["passed"], false);
    fs::rename(&away, &vault).unwrap();
    expect(&lab, "restorable", &[]);
    lab.up().expect_seat(A, "resumed");

    lab.spec(&["id: a, runtime: claude-code, restore_policy: relaunch_fresh"]);
    lab.up();
    expect(&lab, "restorable_with_caveats", &["policy"]);
}
