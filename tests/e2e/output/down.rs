//! `rig down`.

use super::session::Session;
use crate::support::{A, words};

#[test]
fn stopping() {
    let session = Session::running();
    session.run(&[
        "rig down taem",
        "rig down --seat dev.nobody",
        "rig down --seat dev.b --wait 60",
        "rig ps",
    ]);

    session.comment("dev.a is in the middle of a turn.");
    session.type_in(A, "HOLD on");
    session.seat_when(A, "has the prompt on record", |row| {
        row.state() == "busy" && row.recorded_messages() == 3
    });
    session.run(&["rig down", "rig down", "rig ps", "rig up"]);
    session.assert_snapshot();
}

#[test]
fn deleting() {
    let session = Session::running();
    let stop_and_leave_work = || {
        session.down();
        session.json(&words("queue create --to dev.a --body mend-the-gate")).ok();
        session.json(&words("send dev.b mind-the-heron --id held-1 --wait 0")).exits(1);
    };
    stop_and_leave_work();
    session.run(&["rig down --delete", "rig ps", "rig down team --delete"]);

    session.comment("The rig is launched anew, and given the same work.");
    session.up();
    stop_and_leave_work();
    session.run_json("down --delete");
    session.assert_snapshot();
}
