//! `rig discover` and `rig adopt`.

use super::session::Session;
use crate::support::{A, TULIP};

#[test]
fn a_former_conversation() {
    let session = Session::new();
    session.run(&["rig discover"]);
    session.up();
    session.take_turn(A, TULIP);
    let id = session.conversation_id(A);
    session.run(&[
        "rig discover",
        &format!("rig adopt dev.b {id}"),
        &format!("rig adopt dev.sh {id}"),
        "rig adopt dev.b 00000000-0000-4000-8000-000000000000",
    ]);

    session.comment("The rig is deleted, and launched anew.");
    session.json(&["down", "--delete"]).ok();
    session.up();
    session.run(&["rig discover", &format!("rig adopt dev.b {id}")]);
    session.assert_snapshot();
}
