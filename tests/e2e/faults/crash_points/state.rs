//! The commands that prune, forget, move and recover state, killed at each of their steps.

use std::fs;

use rig_lab::files_under;

use super::sweep::{Trial, sweeps};
use crate::support::A;
use crate::support::scripted::{AGENTS, ScriptedTeam};

sweeps! {
    prune: ["prune.attempts_deleted", "prune.vault_removed"],
    forget: ["forget.receipts_scrubbed", "forget.backups_replaced"],
    export: ["export.drafted"],
    import: ["import.files_written"],
    rebuild: ["recovery.set_aside", "recovery.installed"],
}

/// Gives a conversation that the seat has left for a new one, and that has a receipt.
fn former_conversation(team: &ScriptedTeam) -> String {
    team.json(&["up", "--restart", A]).ok();
    let former = team.conversation_id(A);
    team.clear(A);
    team.say(A);
    team.json(&["up", "--restart", A]).ok();
    former
}

fn prune(team: &ScriptedTeam, trial: &mut Trial<'_>) {
    let former = former_conversation(team);
    let bounds = "[retention]\nattempts = 1\nsnapshots = 1\nformer_conversations = 0\n";
    let config = team.configure(bounds);
    trial.run(&["state", "gc"]);
    team.json(&["state", "gc"]).ok();
    fs::remove_file(config).unwrap();
    assert!(!team.rig_home().join("vault").join(former).exists());
    let folders = fs::read_dir(team.rig_home().join("receipts/team")).unwrap().count();
    assert_eq!(folders, team.attempts().len());
}

fn forget(team: &ScriptedTeam, trial: &mut Trial<'_>) {
    let private = team.say(A);
    let former = former_conversation(team);
    if trial.run(&["state", "forget", &former]).code != 0 {
        team.json(&["state", "forget", &former]).ok();
    }
    assert!(!team.rig_home().join("vault").join(former).exists());
    for file in files_under(&team.rig_home().join("receipts")) {
        assert!(!team.read(&file).contains(&private), "{}", file.display());
    }
}

fn export(team: &ScriptedTeam, trial: &mut Trial<'_>) {
    let archive = team.project().join("team.rig");
    let was_killed = trial.run(&["export", "team", "team.rig"]).code != 0;
    assert_eq!(fs::remove_file(archive).is_err(), was_killed);
}

fn import(team: &ScriptedTeam, trial: &mut Trial<'_>) {
    team.down();
    team.json(&["export", "team", "team.rig"]).ok();
    fs::remove_dir_all(team.rig_home()).unwrap();
    team.transcripts().iter().for_each(|file| fs::remove_file(file).unwrap());
    trial.run(&["import", "team.rig"]);
    if team.seats().is_empty() {
        team.json(&["import", "team.rig"]).ok();
    }
    fs::remove_file(team.project().join("team.rig")).unwrap();
    team.recover().expect_seat(A, "resumed");
}

fn rebuild(team: &ScriptedTeam, trial: &mut Trial<'_>) {
    team.json(&["snapshot", "team"]).ok();
    team.clear(A);
    team.say(A);
    team.crash();
    for file in ["rig.db", "rig.db-wal"] {
        fs::write(team.rig_home().join(file), [0xAA; 8192]).unwrap();
    }
    trial.run_on_broken_state(&["state", "rebuild"]);
    // Until the recovery is finished, the home must not pass for a new one.
    let held = AGENTS.map(|seat| Some(team.conversation_id(seat)));
    if team.try_up().code == 2 {
        assert!(team.json(&["state", "rebuild"]).code < 2);
    }
    team.recover_to(held);
    team.assert_sound();
}
