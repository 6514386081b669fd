//! `rig receipt` and `rig restore-packet`.

use std::path::PathBuf;

use super::session::Session;
use crate::support::A;

#[test]
fn receipts() {
    let session = Session::running();
    session.crash();
    session.write("new.txt", "");
    session.git(&["checkout", "-q", "-b", "elsewhere"]);
    let restored = session.up();
    session.run(&[
        "rig receipt list",
        "rig receipt list --limit 1",
        "rig receipt show dev.a",
        "rig receipt show dev.a --attempt 1",
        "rig receipt show dev.sh",
        "rig receipt show dev.a --attempt 9",
        "rig receipt verify",
        "rig receipt verify --rig team --attempt 1",
    ]);

    session.comment("The receipt of dev.a is edited.");
    let receipt = PathBuf::from(restored.node(A)["receiptPath"].as_str().unwrap());
    session.write(&receipt, session.read(&receipt) + " ");
    session.run(&["rig receipt verify dev.a"]);
    session.assert_snapshot();
}

#[test]
fn packets() {
    let session = Session::running();
    session.run(&[
        "rig restore-packet write --source-session dev.a --target packet --caveat 'Mind the gap'",
        "ls packet; cat packet/restore-instructions.md",
        "rig restore-packet read packet",
        "rig restore-packet validate packet",
        "rig restore-packet write --source-session dev.a --target packet",
        "rig restore-packet write --source-session dev.sh --target second",
        "rig restore-packet write --source-jsonl rig.yaml --target second",
        "rig restore-packet write --source-session dev.a --target second --target-runtime nonesuch",
"rig restore-packet write --source-jsonl $(grep -rl tulip ~/.claude/projects) --target third --target-rig other --next-owner dev.b --role-pointer role.md --current-work-summary Gates --authority-boundaries None --full-transcript",
"ls third; cat third/restore-instructions.md",
        "rig restore-packet read nowhere",
        "rm packet/touched-files.md; rig restore-packet validate packet",
    ]);
    session.assert_snapshot();
}
