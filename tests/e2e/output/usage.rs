//! Help, and commands that are mistyped.

use super::session::Session;

#[test]
fn help() {
    let session = Session::new();
    session.run(&["rig --help", "rig down --help", "rig queue --help"]);
    assert_eq!(session.rig(&["help"]).ok().stdout, session.rig(&["--help"]).ok().stdout);
    session.assert_snapshot();
}

#[test]
fn mistakes() {
    let session = Session::new();
    session.run(&[
        "rig atach",
        "rig status",
        "rig stop",
        "rig up --trsut",
        "rig up --env no-equals-sign",
        "rig up --cwd . --no-cwd",
        "rig init --template pari",
        "rig down --delete --seat dev.a",
        "rig down --wait soon",
        "rig capture",
        "rig send dev.a",
        "rig queue create --to dev.a",
        "rig restore-packet write --target packet",
        "rig completions tcsh",
        "rig tui",
        "rig mcp",
    ]);
    session.assert_snapshot();
}

#[test]
fn shell_support() {
    let session = Session::new();
    session.run(&["rig completions fish", "rig man man1"]);
    session.assert_snapshot();
}
