//! `rig drill`, which needs a real runtime.

use rig_lab::Lab;

use super::session::Session;
use crate::support::{A, SLEEPING_SH, TULIP};

#[test]
fn passed_and_failed() {
    let session = Session::new();
    session.spec(&["id: a, runtime: pi", "id: b, runtime: pi", SLEEPING_SH]);
    session.run(&["rig drill"]);
    session.up();
    Lab::say(&session, A, TULIP);
    session.run(&["rig drill"]);

    session.comment("The runtime is broken.");
    session.stand_in("pi", "echo 'out of cheese' >&2; exit 7");
    session.run(&["rig drill"]);
    session.assert_snapshot();
}
