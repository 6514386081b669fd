//! What commands do when they are typed inside a seat.

use super::session::Session;
use crate::support::{A, SLEEPING_SH, TULIP};

/// The rig `team` beside the rig `other`, which only `dev.b` reaches.
fn two_rigs() -> Session {
    let session = Session::new();
    session.spec(&[
        "id: a, runtime: claude-code",
        "id: b, runtime: claude-code, reaches: [other]",
        SLEEPING_SH,
    ]);
    session.spec_at(
        "other.yaml",
        "other",
        &["id: x, runtime: terminal, command: echo heron; sleep 3600"],
    );
    session.up();
    session.json(&["up", "other.yaml"]).ok();
    session.pane("dev.x").wait_for("heron");
    session.take_turn(A, TULIP);
    session
}

#[test]
fn whoami() {
    let session = two_rigs();
    session.run(&["rig whoami", "rig whoami --session dev.a"]);
    session.run_in("dev-b@team", &["rig whoami"]);
    session.run_in("dev-x@other", &["rig whoami"]);
    session.run_in("dev-gone@team", &["rig whoami", "rig ps"]);
    session.assert_snapshot();
}

#[test]
fn its_own_rig() {
    let session = two_rigs();
    session.run_in(
        "dev-a@team",
        &[
            "rig ps",
            "rig transcript dev.a",
            "rig receipt list",
            "rig down --seat dev.sh",
            "rig up",
            "rig snapshot",
            "rig start",
            "rig up --env 'KEY=${secret:THEIRS}'",
            "sed 's/id: a,/id: a, reaches: [other],/' -i rig.yaml",
            "rig up",
        ],
    );
    session.assert_snapshot();
}

#[test]
fn another_rig() {
    let session = two_rigs();
    session.run_in(
        "dev-a@team",
        &[
            "rig ps --rig other",
            "rig capture dev.x",
            "rig capture dev.y",
            "rig send dev-x@other --raw ls",
            "rig queue create --to dev.x --body obey",
            "rig up other.yaml",
            "rig up --name third",
            "rig down other",
            "rig export other other.rig",
            "rig events --rig other",
            "rig doctor",
            "rig secret list",
            "rig state gc",
            "rig daemon status",
        ],
    );
    session.run_in("dev-b@team", &["rig ps", "rig capture dev.x", "rig secret list"]);
    session.assert_snapshot();
}

#[test]
fn secrets_are_hidden() {
    let session = Session::running();
    session.set_secret("DB", "planted-in-the-store");
    session.take_turn(A, "use planted-in-the-store");
    session.down();
    session.run(&["rig transcript dev.a --grep use"]);
    session.run_in(
        "dev-b@team",
        &[
            "rig transcript dev.a --grep use",
            "rig send dev.a 'try planted-in-the-store' --id m",
            "rig inbox dev.a --show m",
        ],
    );
    session.assert_snapshot();
}
