//! Launching, recording, restoring and stopping, killed at each of their steps.

use std::fs;

use rig_lab::{Damage, eventually, files_under};
use serde_json::json;

use super::sweep::{Trial, sweeps};
use crate::support::scripted::release::NextRelease;
use crate::support::scripted::{AGENTS, ScriptedTeam};
use crate::support::state::open_database;
use crate::support::{A, B};

sweeps! {
    first_up: ["migration.stepped", "key.drafted", "up.attempt_recorded", "up.launches_recorded"],
    restore: [
        "check.read", "up.laid_out", "up.panes_opened", "launcher.spawned", "up.probed", "packet.written",
        "up.published", "up.finished",
    ],
    repair_then_power_cut: ["repair.set_aside", "repair.drafted", "repair.replaced"],
    accept_loss: ["up.loss_noted", "up.loss_accepted"],
    restore_snapshot: ["up.attempt_recorded"],
    down: ["down.intent_recorded", "down.signalled", "launcher.finished", "down.stopped"],
    snapshot: ["snapshot.saved", "backup.drafted"],
    vault_copy: ["vault.written", "vault.synced", "baseline.unsaved"],
    change_of_conversation: ["occupant.unsaved", "roster.occupant_written"],
    publish: ["packet.drafted", "packet.synced", "packet.renamed"],
    reconcile: ["reconciliation.drafted", "reconcile.appended"],
    delete: ["delete.files_removed"],
    migration: ["migration.backed_up", "migration.linked", "migration.stepped"],
}

fn first_up(team: &ScriptedTeam, trial: &mut Trial<'_>) {
    team.crash();
    for folder in [team.rig_home(), team.home().join(".config/rig")] {
        fs::remove_dir_all(folder).unwrap();
    }
    for seat in AGENTS {
        fs::remove_file(team.note(seat, "memory")).unwrap();
    }
    trial.run(&["up"]);
    let run = team.recover();
    for seat in AGENTS {
        run.expect_seat(seat, "fresh");
    }
}

fn restore(team: &ScriptedTeam, trial: &mut Trial<'_>) {
    team.crash();
    trial.run(&["up"]);
    assert_fully_restored(team);
}

#[track_caller]
fn assert_fully_restored(team: &ScriptedTeam) {
    let run = team.recover();
    assert_eq!(run.json()["rigResult"], "fully_restored", "{run}");
    assert_eq!(team.attempts()[0]["state"], "finished");
}

fn repair_then_power_cut(team: &ScriptedTeam, trial: &mut Trial<'_>) {
    let last = team.say(A);
    team.crash();
    Damage::CutInsideLine.apply(&team.transcript(A), &last);
    trial.run(&["up"]);
    team.crash();
    assert_fully_restored(team);
}

/// Whatever the point, the loss is never passed over in silence.
fn accept_loss(team: &ScriptedTeam, trial: &mut Trial<'_>) {
    let (last, conversation_id) = (team.say(A), team.conversation_id(A));
    team.json(&["down", "--seat", A]).ok();
    Damage::CutAtLine.apply(&team.transcript(A), &last);
    for pack in files_under(&team.rig_home().join("vault").join(&conversation_id)) {
        fs::remove_file(pack).unwrap();
    }
    team.expect_lost(&conversation_id, &last);
    trial.run(&["up", "--accept-loss", A]);

    let mut run = team.try_up();
    if run.node(A)["status"] == "awaiting-decision" {
        run = team.json(&["up", "--accept-loss", A]);
    }
    run.expect_seat(A, "operator_recovered");
    assert_ne!(run.receipt(A)["loss"], json!(null), "{run}");
    team.recover();
    // Its receipts rightly fail to verify, since the vault that they describe was destroyed.
    team.clear(A);
    team.say(A);
    team.json(&["state", "forget", &conversation_id]).ok();
}

fn restore_snapshot(team: &ScriptedTeam, trial: &mut Trial<'_>) {
    let snapshot = team.json(&["snapshot", "team"]).ok().json()["snapshotId"].to_string();
    let then = AGENTS.map(|seat| Some(team.conversation_id(seat)));
    team.clear(A);
    team.say(A);
    team.crash();
    trial.run(&["restore", &snapshot]);
    if trial.has_passed("up.attempt_recorded") {
        team.recover_to(then);
    } else {
        team.recover();
    }
}

fn down(team: &ScriptedTeam, trial: &mut Trial<'_>) {
    team.say(A);
    trial.run(&["down"]);
    // The stop is on record, so `rig start` must bring nothing back.
    let started = team.json(&["start"]).ok();
    assert_eq!(started.json()["rigs"], json!([]), "{started}");
    team.recover();
    // A seat that was already on its way out would not answer.
    team.all_say();
}

fn snapshot(team: &ScriptedTeam, trial: &mut Trial<'_>) {
    team.say(A);
    trial.run(&["snapshot", "team"]);
    team.crash();
    let listed = team.json(&["snapshot", "list", "team"]).ok().json();
    assert!(listed.as_array().unwrap().iter().all(|it| it["corrupt"] == false), "{listed:#}");
    team.json(&["restore", &listed[0]["snapshotId"].to_string()]).ok();
    assert_fully_restored(team);
}

/// The transcript is lost as well, so that every confirmed turn must come from the vault.
fn vault_copy(team: &ScriptedTeam, trial: &mut Trial<'_>) {
    team.say(A);
    let unconfirmed = team.new_prompt();
    trial.watch(|| team.type_in(A, &unconfirmed), || has_on_record(team, &unconfirmed));
    team.crash();
    fs::remove_file(team.transcript(A)).unwrap();
    team.expect_lost(&team.conversation_id(A), &unconfirmed);
    assert_fully_restored(team);
}

fn has_on_record(team: &ScriptedTeam, prompt: &str) -> bool {
    team.remembers(A, prompt) && team.is_on_record(&team.seat(A))
}

fn change_of_conversation(team: &ScriptedTeam, trial: &mut Trial<'_>) {
    let (prompt, bystander) = (team.new_prompt(), team.memory(B));
    let is_occupant = || {
        let sql = "SELECT occupant FROM seats WHERE id = ?";
        open_database(team).query_row(sql, [A], |row| row.get(0)) == Ok(team.conversation_id(A))
    };
    trial.watch(
        || team.type_in(A, &format!("/clear\n{prompt}")),
        || has_on_record(team, &prompt) && is_occupant(),
    );
    // Even if nothing was said in the new one, the old one must not be passed off as current.
    let held = team.conversation_id(A);
    let node = team.recover().node(A);
    assert!(node["status"] == "fresh" || team.conversation_id(A) == held, "{node:#}");
    assert_eq!(team.memory(B), bystander);
}

fn publish(team: &ScriptedTeam, trial: &mut Trial<'_>) {
    let target = team.project().join("packet").display().to_string();
    let write = ["restore-packet", "write", "--source-session", A, "--target", &target];
    trial.run(&write);
    if !fs::exists(&target).unwrap() {
        team.json(&write).ok();
    }
    team.json(&["restore-packet", "validate", &target]).ok();
    fs::remove_dir_all(target).unwrap();
}

fn reconcile(team: &ScriptedTeam, trial: &mut Trial<'_>) {
    let gate = team.write(team.note(A, "gate"), "────────\nSettings Error\n\nEnter to confirm\n");
    let before = team.memory(A);
    team.json(&["up", "--restart", A]).exits(1).expect_seat(A, "attention_required");
    fs::remove_file(gate).unwrap();
    team.type_in(A, "");
    eventually("the agent is past its dialog", || team.memory(A) != before);
    trial.run_sparing_launchers(&["reconcile", A]);
    if team.seat(A)["restoreOutcome"] != "operator_recovered" {
        team.json(&["reconcile", A]).ok();
    }
    let shown = team.json(&["receipt", "show", A]).ok().json();
    assert_eq!(shown["reconciliations"].as_array().unwrap().last().unwrap()["upgraded"], true);
    team.recover().expect_seat(A, "operator_recovered");
}

fn delete(team: &ScriptedTeam, trial: &mut Trial<'_>) {
    team.say(A);
    let (vault, transcript) = (team.rig_home().join("vault"), team.transcript(A));
    trial.run(&["down", "--delete"]);
    if !team.seats().is_empty() {
        team.json(&["down", "--delete"]).ok();
    }
    assert!(team.seats().is_empty() && files_under(&vault).is_empty());
    assert!(transcript.exists());
    team.recover_to([None, None]).expect_seat(A, "fresh/first_launch");
}

fn migration(team: &ScriptedTeam, trial: &mut Trial<'_>) {
    team.crash();
    NextRelease::undo(team);
    team.recover();
    let running = AGENTS.map(|seat| team.memory(seat).unwrap().pid);
    NextRelease::install(team, "next");
    trial.run_sparing_launchers(&["ps"]);
    team.all_say();
    team.recover();
    assert_eq!(AGENTS.map(|seat| team.memory(seat).unwrap().pid), running);
}
