//! `rig snapshot` and `rig restore`.

use super::session::Session;
use crate::support::state::open_database;
use crate::support::{A, B};

#[test]
fn an_earlier_roster() {
    let session = Session::running();
    session.run(&["rig snapshot list", "rig snapshot", "rig restore 1"]);

    session.comment("dev.a moves to a new conversation, and dev.b has another turn.");
    session.clear(A);
    session.take_turn(A, "in the new one");
    session.take_turn(B, "one more turn");
    session.run(&["rig down", "rig snapshot list team", "rig restore 99", "rig restore 1"]);
    session.down();

    session.comment("Snapshot 2 is damaged.");
    open_database(&session)
        .execute("UPDATE snapshots SET content = '{}' WHERE id = 2", [])
        .unwrap();
    session.run(&["rig snapshot list", "rig restore 2"]);
    session.assert_snapshot();
}
