//! `rig init`.

use rig_lab::Runtime;

use super::session::Session;

#[test]
fn templates() {
    let session = Session::new();
    session.keep_only(&[Runtime::CLAUDE_CODE, Runtime::CODEX]);
    session.run(&[
        "rm rig.yaml; rig init",
        "cat rig.yaml",
        "rig init",
        "rm rig.yaml; rig init --template solo",
    ]);

    session.comment("No runtime trusts the folder.");
    session.trust(&[]);
    session.run(&["rm rig.yaml; rig init --template team", "cat rig.yaml"]);
    session.assert_snapshot();
}

#[test]
fn no_runtime() {
    let session = Session::new();
    session.keep_only(&[]);
    session.run(&["rm rig.yaml", "PATH=../bin rig init", "ls"]);
    session.assert_snapshot();
}
