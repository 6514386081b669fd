//! `rig restore-check`.

use std::fs;

use super::session::Session;
use crate::support::{A, SLEEPER, SLEEPING_SH};

#[test]
fn verdicts() {
    let session = Session::running();
    session.run(&["rig restore-check"]);
    session.down();
    session.run(&["rig restore-check"]);

    session.comment("dev.a loses its transcript and its copy in the vault.");
    fs::remove_dir_all(session.rig_home().join("vault").join(session.conversation_id(A))).unwrap();
    fs::remove_file(session.transcript(A)).unwrap();
    session.run(&["rig restore-check --rig team", "rig restore-check --rig taem"]);
    session.assert_snapshot();
}

#[test]
fn a_missing_folder_or_secret_stops_only_its_own_seat() {
    let session = Session::new();
    session.write("web/index.html", "");
    session.spec(&[
        &format!("id: a, {SLEEPER}, cwd: web"),
        "id: b, runtime: terminal, env: {DB: '${secret:DB}'}",
        SLEEPING_SH,
    ]);
    session.json(&["up"]).exits(1);
    session.run(&["rm -r web; rig restore-check"]);
    session.run_json("restore-check");
    session.assert_snapshot();
}
