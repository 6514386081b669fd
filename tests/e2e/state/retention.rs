//! Forgetting a conversation, and the bounds on what is kept.

use std::fs;
use std::path::PathBuf;

use rig_lab::{Runtime, files_under};
use serde_json::json;

use super::findings;
use crate::support::conversations::lab_after;
use crate::support::state::files_holding;
use crate::support::{A, SLEEPING_SH, TULIP, column};

#[test]
fn a_forgotten_conversation_is_gone_from_all_that_rig_keeps() {
    let (lab, conversation_id) = lab_after(Runtime::CLAUDE_CODE, &[TULIP]);
    let transcript = lab.seat(A).transcript();
    lab.leave_running(A, "sleep 600 # tulip");
    lab.down();
    lab.up().expect_seat(A, "resumed");
    lab.json(&["state", "forget", &conversation_id]).refused("conversation_in_use");
    lab.json(&["state", "forget", "unheard-of"]).refused("conversation_not_found");
    lab.down();
    for folder in ["receipts", "backups"] {
        assert!(
            !files_holding(&lab.rig_home().join(folder), "tulip").is_empty(),
            "none in {folder}"
        );
    }

    let forgotten = lab.json(&["state", "forget", &conversation_id]).ok().json();
    assert_eq!(forgotten["remainingFiles"], json!([transcript]));
    assert_eq!(files_holding(&lab.rig_home(), "tulip"), [] as [PathBuf; 0]);
    assert!(transcript.exists() && files_under(&lab.rig_home().join("vault")).is_empty());
    let verified = lab.json(&["receipt", "verify"]).ok().json();
    assert_eq!(column(&verified["receipts"], "forgotten"), json!([true, true]));
    lab.json(&["receipt", "show", A]).ok();
    assert_eq!(findings(&lab, "check"), json!([]));

    fs::remove_file(transcript).unwrap();
    lab.json(&["up"]).exits(1).expect_seat(A, "awaiting-decision/history_missing");
}

#[test]
fn attempts_are_bounded_but_a_standing_receipt_stays() {
    let lab = crate::lab();
    let config = lab.configure("[retention]\nattempts = 2\n");
    lab.spec(&[SLEEPING_SH, "id: old, runtime: terminal, command: sleep 3600"]);
    lab.up();
    lab.spec(&[SLEEPING_SH]);
    for _ in 0..4 {
        lab.json(&["up", "--restart", "dev.sh"]).ok();
    }
    assert_eq!(column(&lab.json(&["receipt", "list"]).ok().json(), "attemptId"), json!([5, 4, 1]));
    assert_eq!(fs::read_dir(lab.rig_home().join("receipts/team")).unwrap().count(), 3);
    lab.json(&["receipt", "verify"]).ok();

    lab.write(config, "[retention]\nattempts = 0\n");
    lab.json(&["state", "gc"]).refused("invalid_config");
    assert!(lab.down().json()["warnings"][0].as_str().unwrap().contains("config.toml"));
}
