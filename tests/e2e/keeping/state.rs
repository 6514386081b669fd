//! `rig state`: finding damage, recovering the database, and forgetting.

use std::fs;

use super::*;

fn findings(lab: &Lab, command: &str) -> Vec<Value> {
    let run = lab.json(&["state", command]);
    let codes = column(&run.json()["findings"], "code");
    run.exits(i32::from(!codes.is_empty()));
    codes
}

fn corrupt_database(lab: &Lab) {
    for ending in ["db", "db-wal"] {
        lab.write(lab.rig_home().join("rig").with_extension(ending), "not a database".repeat(999));
    }
}

fn clear(lab: &Lab) {
    let old = lab.wait_state(A, "idle").token();
    lab.pane(A).submit("/clear");
    lab.seat_when(A, "holds a new conversation", |row| row.token() != old);
}

#[test]
fn a_rig_that_was_never_stopped_survives_the_loss_of_its_database() {
    let (lab, token) = lab_after_a_turn();
    for ending in ["db", "db-wal", "db-shm"] {
        let _ = fs::remove_file(lab.rig_home().join("rig").with_extension(ending));
    }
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
    assert_eq!((lab.seat(A).token(), lab.truth(A)), (token, vec![TULIP.into(), HERON.into()]));
}

#[test]
fn a_recovery_never_passes_off_an_older_conversation_as_the_current_one() {
    let (lab, older) = lab_after_a_turn();
    lab.json(&["snapshot", "team"]).ok();
    clear(&lab);
    lab.say(A, HERON);
    let current = lab.seat(A).token();
    lab.crash();
    let backups = contents(&lab.rig_home().join("backups"));
    let lose_all_since_the_backup = || {
        fs::remove_dir_all(lab.rig_home().join("backups")).unwrap();
        backups.iter().for_each(|(path, bytes)| drop(lab.write(path, bytes)));
        lab.write(lab.rig_home().join("backups/rig-9999999999999.db"), "newer, and damaged");
        fs::remove_dir_all(lab.rig_home().join("run/seats")).unwrap();
        corrupt_database(&lab);
    };

    lose_all_since_the_backup();
    assert_eq!(findings(&lab, "check"), ["database_corrupt"]);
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
    assert_eq!((&run.json()["attemptId"], lab.truth(A)), (&json!(5), vec![HERON.into()]));
}

#[test]
fn damage_is_found_and_what_can_be_made_again_is() {
    let (lab, token) = lab_after_a_turn();
    let transcript = lab.seat(A).transcript();
    lab.down();
    let sql = |sql: &str| {
        rusqlite::Connection::open(lab.rig_home().join("rig.db"))
            .unwrap()
            .execute_batch(sql)
            .unwrap()
    };
    let none: [&str; 0] = [];
    assert_eq!(findings(&lab, "check"), none);

    sql(
        "UPDATE conversations SET baseline = '[', tally = '{}'; UPDATE snapshots SET content = '{}'",
    );
    lab.write(lab.rig_home().join("rosters/team/team"), "");
    assert_eq!(findings(&lab, "check"), ["snapshot_corrupt", "roster_damaged", "index_damaged"]);
    assert_eq!(findings(&lab, "rebuild"), ["snapshot_corrupt"]);
    assert_eq!(lab.seat(A).recorded_messages(), 2);
    lab.json(&["snapshot", "team"]).ok();
    assert_eq!(lab.json(&["state", "gc"]).ok().json()["removed"]["snapshots"], 1);

    let vault = lab.rig_home().join("vault").join(&token);
    fs::remove_dir_all(&vault).unwrap();
    assert_eq!(findings(&lab, "check"), ["vault_damaged"]);
    assert_eq!(findings(&lab, "rebuild"), none);
    let parts = lab.json(&["state", "status"]).ok().json()["parts"].take();
    let stored: usize = contents(&vault).values().map(Vec::len).sum();
    assert_eq!(parts[1], json!({"class": "persistent", "name": "vault", "bytes": stored}));

    // A rebuild must not make a loss look like a shorter conversation.
    fs::remove_dir_all(&vault).unwrap();
    rig_lab::Damage::CutAtLine.apply(&transcript, "\"role\":\"assistant\"");
    assert_eq!(findings(&lab, "rebuild"), ["vault_damaged"]);
    lab.json(&["up"]).exits(1).expect_seat(A, "awaiting-decision/history_damaged");
}

#[test]
fn a_forgotten_conversation_is_gone_from_all_that_rig_keeps() {
    let (lab, token) = lab_after_a_turn();
    let transcript = lab.seat(A).transcript();
    lab.leave_running(A, "sleep 600 # tulip");
    lab.down();
    lab.up().expect_seat(A, "resumed");
    lab.json(&["state", "forget", &token]).refused("conversation_in_use");
    lab.json(&["state", "forget", "unheard-of"]).refused("conversation_not_found");
    lab.down();
    for folder in ["receipts", "backups"] {
        assert!(
            !files_holding(&lab.rig_home().join(folder), "tulip").is_empty(),
            "none in {folder}"
        );
    }

    let forgotten = lab.json(&["state", "forget", &token]).ok().json();
    assert_eq!(forgotten["remainingFiles"], json!([transcript]));
    assert_eq!(files_holding(&lab.rig_home(), "tulip"), [] as [PathBuf; 0]);
    assert!(transcript.exists() && files_under(&lab.rig_home().join("vault")).is_empty());
    let verified = lab.json(&["receipt", "verify"]).ok().json();
    assert_eq!(column(&verified["receipts"], "forgotten"), [true, true]);
    lab.json(&["receipt", "show", A]).ok();
    assert!(findings(&lab, "check").is_empty());

    fs::remove_file(transcript).unwrap();
    lab.json(&["up"]).exits(1).expect_seat(A, "awaiting-decision/history_missing");
}

#[test]
fn attempts_are_bounded_but_a_standing_receipt_stays() {
    let lab = crate::lab();
    let config = lab.write("../home/.config/rig/config.toml", "[retention]\nattempts = 2\n");
    lab.spec(&[TERMINAL, "id: old, runtime: terminal, command: sleep 3600"]);
    lab.up();
    lab.spec(&[TERMINAL]);
    for _ in 0..4 {
        lab.json(&["up", "--restart", "dev.sh"]).ok();
    }
    assert_eq!(column(&lab.json(&["receipt", "list"]).ok().json(), "attemptId"), [5, 4, 1]);
    assert_eq!(fs::read_dir(lab.rig_home().join("receipts/team")).unwrap().count(), 3);
    lab.json(&["receipt", "verify"]).ok();

    lab.write(config, "[retention]\nattempts = 0\n");
    lab.json(&["state", "gc"]).refused("invalid_config");
    assert!(lab.down().json()["warnings"][0].as_str().unwrap().contains("config.toml"));
}
