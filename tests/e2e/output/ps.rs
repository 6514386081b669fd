//! `rig ps`, `rig capture`, `rig transcript` and `rig attach`.

use std::fs;

use super::session::Session;
use crate::support::A;

#[test]
fn no_rig() {
    let session = Session::new();
    session.run(&[
        "rig ps",
        "rig ps --rig team",
        "rig capture dev.a",
        "rig attach",
        "rig events",
        "rig start",
        "rig down",
        "rig inbox",
        "rig queue list",
        "rig receipt list",
        "rig restore-check",
        "rig state check",
        "rig secret list",
    ]);
    session.assert_snapshot();
}

#[test]
fn two_rigs() {
    let session = Session::running();
    session.spec_at(
        "other.yaml",
        "other",
        &["id: sh, runtime: terminal, command: seq 5; sleep 3600"],
    );
    session.json(&["up", "other.yaml"]).ok();
    session.pane("dev.sh@other").wait_for("5");
    session.run(&[
        "rig ps",
        "rig ps --nodes",
        "rig ps --rig other",
        "rig ps --rig taem",
        "cd .. && rig capture dev.sh",
        "rig capture dev.sh --rig other",
        "rig capture dev-sh@other --lines 2",
        "rig capture dev.aa",
        "rig attach dev.a",
        "rig attach dev.a --shell",
    ]);

    session.comment("Everything is killed.");
    session.crash();
    session.run(&["rig ps", "rig capture dev.a", "rig attach dev.a"]);
    session.assert_snapshot();
}

#[test]
fn transcripts() {
    let session = Session::running();
    session.take_turn(A, "one more turn");
    session.run(&[
        "rig transcript dev.a",
        "rig transcript dev.a --tail 1",
        "rig transcript dev.a --grep tulip",
        "rig transcript dev.a --grep nowhere",
        "rig transcript dev.sh",
    ]);
    session.down();

    session.comment("The transcript is deleted.");
    fs::remove_file(session.transcript(A)).unwrap();
    session.run(&["rig transcript dev.a"]);
    session.assert_snapshot();
}
