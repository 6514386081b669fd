//! Snapshots, and which conversation a seat comes back with.

use rig_lab::Runtime;

use crate::support::state::open_database;
use crate::support::{A, SLEEPING_SH};

#[test]
fn a_snapshot_brings_back_its_roster_and_a_corrupt_one_is_named() {
    let lab = crate::lab();
    lab.spec(&[SLEEPING_SH]);
    lab.up();
    let first = lab.json(&["snapshot", "team"]).ok().json()["snapshotId"].to_string();
    lab.json(&["restore", &first]).refused("rig_not_stopped");
    lab.spec(&[SLEEPING_SH, "id: later, runtime: terminal, command: sleep 3600"]);
    lab.up();
    let last = lab.down().json()["snapshotId"].to_string();
    open_database(&lab)
        .execute("UPDATE snapshots SET content = substr(content, 2) WHERE id = ?", [&last])
        .unwrap();

    assert_eq!(lab.json(&["snapshot", "list", "team"]).ok().json()[0]["corrupt"], true);
    lab.json(&["restore", &last]).refused("snapshot_unusable");
    let restored = lab.json(&["restore", &first]).ok();
    assert!(
        restored.json()["warnings"].to_string().contains(&format!("snapshot {last} is corrupt")),
        "{restored}"
    );
    assert_eq!(restored.json()["snapshotId"].to_string(), first);
    assert_eq!((lab.seat("dev.sh").state(), lab.seat("dev.later").state()), ("idle", "stopped"));
}

#[test]
fn the_occupant_is_never_guessed_and_never_rewound() {
    let lab = crate::lab();
    lab.team(Runtime::CLAUDE_CODE, &["a"]);
    lab.up();
    lab.say(A, "before the snapshot");
    let (old, snapshot) = (
        lab.seat(A).conversation_id(),
        lab.json(&["snapshot"]).ok().json()["snapshotId"].to_string(),
    );
    lab.say(A, "after the snapshot");
    lab.json(&["up", "--restart", A, "--fresh", A]).ok().expect_seat(A, "fresh/requested");
    lab.down();
    lab.up().expect_seat(A, "fresh/never_used");
    lab.json(&["up", "--restart", A, "--resume", "dev.a=mistyped"]).refused("invalid_argument");
    let told = lab.say(A, "in the new one");
    assert!(told.request.context.contains("you do not have its memory"));
    let new = lab.seat(A).conversation_id();
    lab.down();

    let restored = lab.json(&["restore", &snapshot]).ok();
    assert_eq!(restored.expect_seat(A, "resumed")["resumeToken"], old);
    let warnings = restored.json()["warnings"].to_string();
    assert!(warnings.contains("has grown") && warnings.contains(&new), "{warnings}");
    assert_eq!(lab.remembered_prompts(A), ["before the snapshot", "after the snapshot"]);
    lab.down();

    open_database(&lab)
        .execute_batch("UPDATE seats SET occupant = NULL; UPDATE occupancies SET was_running = 0")
        .unwrap();
    let choices = lab.json(&["up"]).exits(1).expect_seat(A, "awaiting-decision/occupant_ambiguous")
        ["choices"]
        .to_string();
    assert!(choices.contains(&old) && choices.contains(&new), "{choices}");
    lab.json(&["up", "--resume", "dev.a=00000000-0000-4000-8000-000000000000"])
        .exits(1)
        .expect_seat(A, "awaiting-decision/history_missing");
    lab.json(&["up", "--resume", &format!("{A}={new}")]).ok().expect_seat(A, "resumed");
    assert_eq!(lab.remembered_prompts(A), ["in the new one"]);
    lab.down();

    lab.team(Runtime::CODEX, &["a"]);
    assert_eq!(
        lab.json(&["up"]).exits(1).expect_seat(A, "awaiting-decision/runtime_changed")["resumeToken"],
        new
    );
}
