//! `rig state`.

use std::fs;

use super::session::Session;
use crate::support::A;
use crate::support::state::{open_database, remove_database};

#[test]
fn upkeep() {
    let session = Session::running();
    let id = session.conversation_id(A);
    session.run(&[&format!("rig state forget {id}"), "rig state forget unheard-of"]);
    session.down();
    session.run(&["rig state status", "rig state check", "rig state rebuild", "rig state gc"]);
    for _ in 0..2 {
        session.json(&["snapshot"]).ok();
    }
    session.configure("[retention]\nsnapshots = 1\n");
    session.run(&["rig state gc", &format!("rig state forget {id}")]);
    session.configure("[retention]\nattempts = 0\n");
    session.run(&["rig state gc"]);
    session.assert_snapshot();
}

#[test]
fn damage() {
    let session = Session::running();
    session.down();

    session.comment("The vault loses the conversation of dev.a.");
    fs::remove_dir_all(session.rig_home().join("vault").join(session.conversation_id(A))).unwrap();
    session.run(&["rig state check", "rig state rebuild"]);

    session.comment("The database is deleted.");
    remove_database(&session, "rig");
    session.run(&["rig ps", "rig state check", "rig state rebuild", "rig ps"]);

    session.comment("The database is of a later release.");
    open_database(&session).pragma_update(None, "user_version", 999).unwrap();
    session.run(&["rig ps"]);
    session.assert_snapshot();
}
