//! `rig export` and `rig import`.

use super::session::Session;
use crate::support::A;

#[test]
fn there_and_back() {
    let session = Session::running();
    session.down();
    session.run(&[
        "rig export team team.rig",
        "rig export team team.rig",
        "rig export team team.rig --force",
        "rig export taem other.rig",
        "rig import team.rig",
        "rig import missing.rig",
        "rig import rig.yaml",
        "head -c 900 team.rig >cut.rig; rig import cut.rig",
        "rig down --delete",
        "rig import team.rig --map /no/such=.",
        "rig import team.rig",
        "rig ps",
        "rig up",
    ]);
    session.assert_snapshot();
}

#[test]
fn with_a_secret() {
    let session = Session::running();
    session.set_secret("DB", "planted-in-the-store");
    session.take_turn(A, "use planted-in-the-store");
    session.run(&["rig export team team.rig", "rig export team team.rig --with-secrets"]);
    session.assert_snapshot();
}
