//! Mail, queue and secrets after `rig.db` is lost or damaged.

use std::fs;
use std::os::unix::fs::FileExt;

use rig_lab::{Lab, eventually};
use serde_json::{Value, json};

use super::{
    assert_once_in_order, send, send_without_waiting, sent_to_model, statuses, wait_for_status,
};
use crate::support::state::remove_database;
use crate::support::{A, B};

/// Rebuilds the database, and returns what was not recovered.
fn rebuild(lab: &Lab) -> String {
    lab.json(&["state", "rebuild"]).ok().json()["recovery"]["missing"].to_string()
}

fn create_item(lab: &Lab, owner: &str) -> Value {
    let create = ["queue", "create", "--to", owner, "--body", "Mend the gate"];
    lab.json(&create).ok().json()["qitemId"].take()
}

fn views(lab: &Lab) -> [Value; 3] {
    [&["inbox"][..], &["queue", "list", "--all"], &["secret", "list"]]
        .map(|view| lab.json(view).ok().json())
}

#[test]
fn a_rig_that_was_never_stopped_keeps_its_mail_queue_and_secrets() {
    let lab = crate::lab();
    let set = |name, value: &str| lab.command(&["secret", "set", name]).stdin(value).run().ok();
    set("DB", "first-value");
    set("GONE", "gone-value");
    let given = r#"env: {DB: "${secret:DB}"}, command: "echo $DB > given; sleep 3600""#;
    lab.spec(&["id: a, runtime: claude-code", &format!("id: b, runtime: terminal, {given}")]);
    lab.up();
    set("DB", "second-value");
    lab.json(&["secret", "rm", "GONE"]).ok();
    set("LATE", "late-value");
    send(&lab, "arrived", "sent in time").ok();
    assert_eq!(create_item(&lab, B), "q-1");
    lab.wait_state(A, "idle");
    lab.pane(A).paste("zebra");
    lab.pane(A).wait_for("zebra");
    send_without_waiting(&lab, "waiting", "sent over a draft");
    wait_for_status(&lab, "waiting", "held/draft");
    let before = views(&lab);

    remove_database(&lab, "rig");
    lab.json(&["inbox"]).refused("database_corrupt");
    let missing = rebuild(&lab);
    assert!(!["mail", "queue", "secrets"].iter().any(|it| missing.contains(it)), "{missing}");
    lab.up();
    wait_for_status(&lab, "waiting", "held/draft");
    assert_eq!(views(&lab), before);
    lab.pane(A).press(&["BSpace"; 5]);
    wait_for_status(&lab, "waiting", "delivered");
    assert_once_in_order(&sent_to_model(&lab), &["sent in time", "sent over a draft"]);
    assert_eq!(create_item(&lab, B), "q-2");
    assert!(!lab.read(lab.rig_home().join("spare.db")).contains("-value"));
    lab.json(&["up", "--restart", B]).ok();
    eventually("the seat has the newer secret", || lab.read("given") == "second-value\n");
}

#[test]
fn a_deleted_rig_stays_deleted() {
    let lab = crate::lab();
    lab.spec(&["id: a, runtime: terminal"]);
    lab.up();
    create_item(&lab, A);
    lab.down();
    lab.json(&["send", A, "--raw", "touch ran"]).exits(1);
    lab.json(&["down", "--delete"]).ok();
    lab.up();
    remove_database(&lab, "rig");
    rebuild(&lab);
    assert_eq!(views(&lab), [json!({"messages": []}), json!([]), json!([])]);
    assert_eq!(create_item(&lab, A), "q-2");
}

#[test]
fn a_zeroed_page_of_the_journal_costs_nothing_else() {
    let lab = crate::lab();
    lab.spec(&["id: a, runtime: terminal"]);
    lab.up();
    create_item(&lab, A);
    lab.crash();
    let receipts = || lab.json(&["receipt", "list"]).ok().json();
    let before = (views(&lab), receipts());
    let file = lab.rig_home().join("rig.db");
    let sql = "SELECT rootpage FROM sqlite_schema WHERE name = 'events'";
    let page: u32 =
        rusqlite::Connection::open(&file).unwrap().query_row(sql, [], |row| row.get(0)).unwrap();
    let database = fs::File::options().write(true).open(file).unwrap();
    database.write_all_at(&[0; 4096], u64::from(page - 1) * 4096).unwrap();
    remove_database(&lab, "spare");

    let missing = rebuild(&lab);
    assert!(missing.starts_with(r#"["journal: "#) && !missing.contains("receipts"), "{missing}");
    assert_eq!((views(&lab), receipts()), before);
    lab.json(&["receipt", "verify"]).ok();
}

#[test]
fn with_only_a_backup_left_the_transcript_decides_and_no_id_is_used_again() {
    let lab = crate::lab();
    lab.spec(&["id: a, runtime: claude-code", "id: b, runtime: terminal"]);
    lab.up();
    lab.say(A, "hello");
    lab.down();
    send_without_waiting(&lab, "once", "sent before the backup").exits(1);
    lab.json(&["send", B, "--raw", "echo ran >> log", "--id", "raw"]).exits(1);
    lab.json(&["snapshot", "team"]).ok();
    lab.up();
    wait_for_status(&lab, "once", "delivered");
    eventually("the line has run", || lab.project().join("log").exists());
    let given_out = create_item(&lab, B);
    lab.say(A, "hello again");
    lab.crash();

    ["rig", "spare"].iter().for_each(|database| remove_database(&lab, database));
    assert!(rebuild(&lab).contains("mail, queue items, secrets"));
    assert_eq!(statuses(&lab), ["delivered", "failed/interrupted"]);
    lab.up().expect_seat(A, "resumed");
    assert_ne!(create_item(&lab, B), given_out);
    assert_once_in_order(&sent_to_model(&lab), &["sent before the backup"]);
}

#[test]
fn a_damaged_spare_is_found_and_made_again() {
    let lab = crate::lab();
    lab.set_secret("DB", "value");
    lab.write(lab.rig_home().join("spare.db"), "not a database".repeat(999));
    let found = lab.json(&["state", "check"]).exits(1).json();
    assert_eq!(found["findings"][0]["code"], "spare_damaged");
    lab.json(&["state", "rebuild"]).ok();
    remove_database(&lab, "rig");
    rebuild(&lab);
    assert_eq!(views(&lab)[2][0]["name"], "DB");
}
