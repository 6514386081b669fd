//! `rig doctor`.

use std::fs;

use rig_lab::{Run, Runtime, files_under};

use crate::support::SLEEPER;

/// Asserts a check's result, and that its detail or remedy holds `text`.
#[track_caller]
fn expect(run: &Run, check: &str, result: &str, text: &str) {
    let report = run.json();
    let found = report["checks"].as_array().unwrap().iter().find(|it| it["check"] == check);
    let holds = found.is_some_and(|it| {
        it["result"] == result
            && it["remedy"].is_null() == (result == "ok")
            && it.to_string().contains(text)
    });
    assert!(holds, "expected {check} to be {result}, with {text:?}\n{run}");
}

#[test]
fn the_real_runtimes_are_asked_and_nothing_is_created_or_spent() {
    let lab = crate::lab();
    let run = lab.json(&["doctor"]).ok();
    for runtime in Runtime::all() {
        expect(&run, runtime.name, "ok", "as tested");
        expect(&run, &format!("{runtime}.login"), "ok", "credentials");
    }
    expect(&run, "spec", "note", "rig init");
    assert!(!lab.rig_home().exists() && !lab.home().join(".config/rig").exists());
    assert!(lab.model().exchanges().is_empty());
}

#[test]
fn damaged_state_is_named_and_left_as_it_is() {
    let lab = crate::lab();
    lab.keep_only(&[]);
    lab.spec(&[format!("id: a, {SLEEPER}")]);
    lab.up();
    expect(&lab.json(&["doctor"]).ok(), "tmux", "ok", "1 pane");
    lab.down();
    let doctor = |code| {
        let contents = || {
            let files = [lab.rig_home(), lab.home().join(".config")].map(|it| files_under(&it));
            Vec::from_iter(files.concat().into_iter().map(|path| (fs::read(&path).unwrap(), path)))
        };
        let before = contents();
        let run = lab.json(&["doctor"]).exits(code);
        assert!(before == contents(), "doctor changed a file");
        run
    };
    expect(&doctor(0), "key", "ok", "opens");

    fs::remove_file(lab.home().join(".config/rig/key")).unwrap();
    lab.configure("[retension]\n");
    lab.write("rig.yaml", "name: team\npods:\n  - id: dev\n    membres: []\n");
    let run = doctor(1);
    expect(&run, "key", "problem", "Put the key back");
    expect(&run, "config", "problem", "did you mean retention");
    expect(&run, "spec", "problem", "rig.yaml:4:5");

    fs::write(lab.rig_home().join("rig.db"), "not a database, though long enough".repeat(9))
        .unwrap();
    expect(&doctor(1), "database", "problem", "rig state rebuild");
    fs::remove_file(lab.rig_home().join("rig.db")).unwrap();
    expect(&doctor(1), "database", "problem", "missing");
}
