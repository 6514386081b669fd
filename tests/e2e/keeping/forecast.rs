//! `restore-check` says what `up` then does.

use std::fs;

use super::*;

/// Expects this verdict, and troubles in exactly these checks, each with a remedy.
#[track_caller]
fn expect(lab: &Lab, verdict: &str, troubled: &[&str]) -> Value {
    let run = lab.json(&["restore-check"]).exits(i32::from(verdict == "not_restorable"));
    let mut node = run.node(A);
    let checks = node["checks"].as_array_mut().unwrap();
    // The machine's own disk may be nearly full.
    checks.retain(|it| it["verdict"] != "restorable" && it["check"] != "disk");
    assert!(checks.iter().all(|check| check["remedy"].is_string()), "{run}");
    assert_eq!(column(&node["checks"], "check"), troubled, "{run}");
    assert_eq!(
        (&node["verdict"], &run.json()["verdict"]),
        (&json!(verdict), &json!(verdict)),
        "{run}"
    );
    node
}

#[test]
fn each_trouble_is_named_with_its_remedy() {
    let (lab, token) = lab_after_a_turn();
    let (transcript, vault) = (lab.seat(A).transcript(), lab.rig_home().join("vault").join(&token));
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
    let before = (contents(&lab.rig_home()), contents(&lab.home()));
    expect(&lab, "restorable_with_caveats", &["stopped"]);
    assert!(before == (contents(&lab.rig_home()), contents(&lab.home())), "it changed a file");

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

#[test]
fn a_missing_folder_or_secret_stops_only_its_own_seat() {
    let lab = crate::lab();
    let folder = lab.write("web/index.html", "").parent().unwrap().to_owned();
    lab.spec(&[
        "id: a, runtime: terminal, command: sleep 3600, cwd: web",
        "id: b, runtime: terminal, env: {DB: '${secret:DB}'}",
        TERMINAL,
    ]);
    lab.json(&["up"]).exits(1);
    fs::remove_dir_all(folder).unwrap();
    expect(&lab, "not_restorable", &["folder"]);
    let told = lab.rig(&["restore-check", "--rig", "team"]).exits(1).stdout;
    assert!(told.contains("rig secret set DB") && told.contains("1 of 3 seats"), "{told}");
}
