//! Finding damage, and recovering the database.

use std::fs;
use std::path::Path;

use rig_lab::{Damage, Lab, Runtime};
use serde_json::{Value, json};

use super::findings;
use crate::support::conversations::lab_after;
use crate::support::state::{file_contents, files_holding, open_database, remove_database};
use crate::support::{A, HERON, SLEEPING_SH, TULIP};

fn corrupt_database(lab: &Lab) {
    for ending in ["db", "db-wal"] {
        lab.write(lab.rig_home().join("rig").with_extension(ending), "not a database".repeat(999));
    }
}

#[test]
fn a_rig_that_was_never_stopped_survives_the_loss_of_its_database() {
    let (lab, conversation_id) = lab_after(Runtime::CLAUDE_CODE, &[TULIP]);
    remove_database(&lab, "rig");
    lab.json(&["up"]).refused("database_corrupt");
    let recovery = lab.json(&["state", "rebuild"]).ok().json()["recovery"].take();
    assert_eq!((&recovery["rigs"], &recovery["backupTakenAt"]), (&json!(["team"]), &Value::Null));

    let pid = lab.seat(A).pid();
    lab.say(A, HERON);
    let run = lab.up();
    assert_eq!((&run.node(A)["action"], lab.seat(A).pid()), (&json!("kept"), pid), "{run}");
    assert_eq!(run.json()["attemptId"], 2);
    lab.crash();
    fs::remove_dir_all(lab.home().join(".claude/projects")).unwrap();
    assert_eq!(lab.json(&["start"]).ok().json().to_string().matches(r#""resumed""#).count(), 1);
    assert_eq!(
        (lab.seat(A).conversation_id(), lab.remembered_prompts(A)),
        (conversation_id, vec![TULIP.into(), HERON.into()])
    );
}

#[test]
fn a_recovery_never_passes_off_an_older_conversation_as_the_current_one() {
    let (lab, older) = lab_after(Runtime::CLAUDE_CODE, &[TULIP]);
    lab.json(&["snapshot", "team"]).ok();
    lab.start_new_conversation(A);
    lab.say(A, HERON);
    let current = lab.seat(A).conversation_id();
    lab.crash();
    let backups = file_contents(&lab.rig_home().join("backups"));
    let lose_all_since_the_backup = || {
        fs::remove_dir_all(lab.rig_home().join("backups")).unwrap();
        backups.iter().for_each(|(path, bytes)| drop(lab.write(path, bytes)));
        lab.write(lab.rig_home().join("backups/rig-9999999999999.db"), "newer, and damaged");
        fs::remove_dir_all(lab.rig_home().join("run/seats")).unwrap();
        corrupt_database(&lab);
    };

    lose_all_since_the_backup();
    assert_eq!(findings(&lab, "check"), json!(["database_corrupt"]));
    let recovery = lab.json(&["state", "rebuild"]).ok().json()["recovery"].take();
    let aside = Path::new(recovery["keptAside"].as_str().unwrap());
    assert_eq!(
        files_holding(aside, "not a database"),
        ["rig.db", "rig.db-wal"].map(|it| aside.join(it))
    );
    assert!(
        recovery["backupTakenAt"].is_string()
            && recovery["missing"].to_string().contains("damaged too")
    );
    assert_eq!(lab.up().expect_seat(A, "resumed")["resumeToken"], json!(current));
    lab.crash();

    // Now only the backup names an occupant, and it is the wrong one.
    lose_all_since_the_backup();
    fs::remove_dir_all(lab.rig_home().join("rosters")).unwrap();
    let told = lab.rig(&["state", "rebuild"]).exits(1).stdout;
    assert!(told.contains(&older) && told.contains(&current), "{told}");
    for _ in 0..2 {
        lab.json(&["up"]).exits(1).expect_seat(A, "awaiting-decision/occupant_ambiguous");
    }
    let run = lab.json(&["up", "--resume", &format!("{A}={current}")]).ok();
    assert_eq!(
        (&run.json()["attemptId"], lab.remembered_prompts(A)),
        (&json!(5), vec![HERON.into()])
    );
}

#[test]
fn damage_is_found_and_what_can_be_made_again_is() {
    let (lab, conversation_id) = lab_after(Runtime::CLAUDE_CODE, &[TULIP]);
    let transcript = lab.seat(A).transcript();
    lab.down();
    let sql = |sql: &str| open_database(&lab).execute_batch(sql).unwrap();

    assert_eq!(findings(&lab, "check"), json!([]));

    sql(
        "UPDATE conversations SET baseline = '[', tally = '{}'; UPDATE snapshots SET content = '{}'",
    );
    lab.write(lab.rig_home().join("rosters/team/team"), "");
    assert_eq!(
        findings(&lab, "check"),
        json!(["snapshot_corrupt", "roster_damaged", "index_damaged"])
    );
    assert_eq!(findings(&lab, "rebuild"), json!(["snapshot_corrupt"]));
    assert_eq!(lab.seat(A).recorded_messages(), 2);
    lab.json(&["snapshot", "team"]).ok();
    assert_eq!(lab.json(&["state", "gc"]).ok().json()["removed"]["snapshots"], 1);

    let vault = lab.rig_home().join("vault").join(&conversation_id);
    fs::remove_dir_all(&vault).unwrap();
    assert_eq!(findings(&lab, "check"), json!(["vault_damaged"]));
    assert_eq!(findings(&lab, "rebuild"), json!([]));
    let parts = lab.json(&["state", "status"]).ok().json()["parts"].take();
    let stored: usize = file_contents(&vault).values().map(Vec::len).sum();
    assert_eq!(parts[1], json!({"class": "persistent", "name": "vault", "bytes": stored}));

    // A rebuild must not make a loss look like a shorter conversation.
    fs::remove_dir_all(&vault).unwrap();
    Damage::CutAtLine.apply(&transcript, "\"role\":\"assistant\"");
    assert_eq!(findings(&lab, "rebuild"), json!(["vault_damaged"]));
    lab.json(&["up"]).exits(1).expect_seat(A, "awaiting-decision/history_damaged");
}

#[test]
fn a_newer_database_is_refused_and_left_alone() {
    let lab = crate::lab();
    lab.spec(&[SLEEPING_SH]);
    lab.up();
    lab.down();
    open_database(&lab).pragma_update(None, "user_version", 999).unwrap();
    let before = fs::read(lab.rig_home().join("rig.db")).unwrap();
    lab.json(&["up"]).refused("database_newer");
    lab.json(&["ps"]).refused("database_newer");
    assert!(fs::read(lab.rig_home().join("rig.db")).unwrap() == before);
}
