//! `rig up`, `rig start` and `rig reconcile`.

use std::fs;

use rig_lab::{Damage, eventually};

use super::session::Session;
use crate::support::{A, B, HERON, SLEEPER, SLEEPING_SH, TULIP};

/// What the scripted agent shows at its start, in place of its input area.
const DIALOG: &str = "────────\nSettings Error\n\nEnter to confirm\n";

#[test]
fn launch_and_restore() {
    let session = Session::new();
    session.run(&["rig up --plan", "rig up"]);
    session.take_turn(A, TULIP);
    session.run(&["rig up --plan", "rig up", "rig start"]);

    session.comment("Everything is killed. Only dev.a has had a turn.");
    session.crash();
    session.run(&["rig up --plan", "rig up"]);
    session.take_turn(B, HERON);

    session.comment("Everything is killed.");
    session.crash();
    session.run(&[
        "rig start",
        "rig up --restart dev.a",
        "rig up --fresh dev.b",
        "rig up --restart dev.b --fresh dev.b",
    ]);
    session.assert_snapshot();
}

#[test]
fn refusals() {
    let session = Session::running();
    session.run(&[
        "rig up taem",
        "rig up missing.yaml",
        "rig up --restart dev.aa",
        "rig up --resume dev.sh=abc",
        "rig up --resume dev.a=mistyped",
        "rig up --name 'two words'",
        "mkdir -p second; cp rig.yaml second; rig up second",
        "cd ../tmp; rig up",
        "rig reconcile dev.a",
        "rig reconcile dev.nobody",
    ]);
    session.assert_snapshot();
}

#[test]
fn failed_launches() {
    let session = Session::new();
    session.spec(&[
        SLEEPING_SH,
        "id: web, runtime: terminal, command: echo no port; exit 3",
        "id: lost, runtime: terminal, cwd: nowhere",
        "id: key, runtime: terminal, env: {DB: '${secret:DB}'}",
        "id: tree, runtime: terminal, worktree: true, cwd: '~'",
        "id: bot, runtime: codex",
    ]);
    session.uninstall("codex");
    session.run(&[
        "rig up --plan",
        "rig up",
        "rig ps",
        "rig capture dev.web",
        "rig reconcile dev.web",
        "rig receipt show dev.web",
        "rig down",
        "rig start",
    ]);
    session.assert_snapshot();
}

#[test]
fn a_dialog() {
    let session = Session::running();

    session.comment("dev.a will open a dialog when it next starts.");
    let (gate, before) = (session.write(session.note(A, "gate"), DIALOG), session.memory(A));
    session.run(&[
        "rig up --restart dev.a",
        "rig ps",
        "rig up",
        "rig reconcile dev.a",
        "rig send dev.a hello --id m",
        "rig inbox dev.a --cancel m",
    ]);

    session.comment("A person answers it.");
    fs::remove_file(gate).unwrap();
    session.type_in(A, "");
    eventually("the agent is past its dialog", || session.memory(A) != before);
    session.wait_state(A, "idle");
    session.run(&["rig reconcile dev.a", "rig ps", "rig receipt show dev.a"]);
    session.assert_snapshot();
}

#[test]
fn damaged_history() {
    let session = Session::running();
    session.take_turn(A, "one more turn");
    session.down();
    let cut_last_turn = || Damage::CutAtLine.apply(&session.transcript(A), "one more turn");

    session.comment("The transcript of dev.a loses its last turn.");
    cut_last_turn();
    session.run(&["rig up --plan", "rig up", "rig receipt show dev.a"]);
    session.down();

    session.comment(
        "It loses that turn again, dev.b loses its whole transcript, and the vault is gone.",
    );
    cut_last_turn();
    fs::remove_file(session.transcript(B)).unwrap();
    fs::remove_dir_all(session.rig_home().join("vault")).unwrap();
    session.run(&[
        "rig up --plan",
        "rig up",
        "rig ps",
        "rig reconcile dev.a",
        "rig up --accept-loss dev.a --fresh dev.b",
        "rig receipt show dev.a",
    ]);
    session.assert_snapshot();
}

#[test]
fn an_edited_transcript() {
    let session = Session::running();
    session.take_turn(A, "one more turn");
    session.down();

    session.comment("A person cuts the last turn out of the transcript of dev.a.");
    Damage::CutAtLine.apply(&session.transcript(A), "one more turn");
    session.run(&["rig up --as-is dev.a"]);
    session.down();
    session.run(&["rig up --resume dev.b=00000000-0000-4000-8000-000000000000"]);
    session.assert_snapshot();
}

#[test]
fn a_changed_spec() {
    let session = Session::running();

    session.comment(
        "dev.a gets a role, dev.b becomes a terminal, dev.sh is dropped and dev.new is added.",
    );
    session.spec(&[
        "id: a, runtime: claude-code, instructions: You bake bread.",
        &format!("id: b, {SLEEPER}"),
        &format!("id: new, {SLEEPER}"),
    ]);
    session.run(&[
        "rig up --plan",
        "rig up",
        "rig ps",
        "rig remove dev.a",
        "rig remove dev.sh",
        "rig up --restart dev.a dev.b",
        "rig up --fresh dev.b --env COLOUR=red",
        "rig up --unset COLOUR",
        "rm rig.yaml; rig up team",
    ]);
    session.assert_snapshot();
}

#[test]
fn trust_and_folder_are_remembered() {
    let session = Session::new();
    session.trust(&[]);
    session.spec(&["id: a, runtime: claude-code"]);
    session.run(&[
        "rig up --cwd nowhere",
        "mkdir sub; rig up --trust --cwd sub --name shop",
        "rig down",
        "rig up --plan",
        "rig up --no-cwd",
    ]);
    session.assert_snapshot();
}

#[test]
fn starting_several_rigs() {
    let session = Session::new();
    session.write("web/index.html", "");
    for (name, folder) in [("broken", "web"), ("sound", "."), ("stopped", ".")] {
        let file = format!("{name}.yaml");
        session.spec_at(&file, name, &[format!("id: a, {SLEEPER}, cwd: {folder}")]);
        session.json(&["up", &file]).ok();
    }
    session.json(&["down", "stopped"]).ok();

    session.comment("Everything is killed.");
    session.crash();
    session.run(&["rm -r web; rig start", "rig ps", "rig restore-check", "rig snapshot list"]);

    session.comment("Everything is killed, and the spec of `broken` is no longer valid.");
    session.crash();
    session.write("broken.yaml", "name: [\n");
    session.run(&["rig start"]);
    session.assert_snapshot();
}
