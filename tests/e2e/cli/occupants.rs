//! Snapshots, and which conversation a seat comes back with.

use rig_lab::Runtime;
use serde_json::json;

use super::*;

const A: &str = "dev.a";

#[test]
fn a_snapshot_brings_back_its_roster_and_a_corrupt_one_is_named() {
    let lab = crate::lab();
    lab.spec(&[SH]);
    lab.up();
    let first = lab.json(&["snapshot", "team"]).ok().json()["snapshotId"].to_string();
    lab.json(&["restore", &first]).refused("rig_not_stopped");
    lab.spec(&[SH, "id: later, runtime: terminal, command: sleep 3600"]);
    lab.up();
    let last = lab.down().json()["snapshotId"].to_string();
    database(&lab)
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
fn a_parked_seat_stays_down_until_up_and_nothing_to_do_is_no_attempt() {
    let lab = crate::lab();
    lab.spec(&[SH, "id: web, runtime: terminal, command: sleep 3600"]);
    let attempt = lab.up().json()["attemptId"].clone();
    assert_eq!(lab.up().json()["attemptId"], attempt);
    assert_eq!(lab.json(&["down", "--seat", "dev.web"]).ok().json()["stopped"], json!(["dev.web"]));
    lab.crash();

    assert_eq!(lab.json(&["start"]).ok().json()["rigs"][0]["nodes"][0]["reason"], "terminal");
    assert_eq!(lab.seat("dev.web").state(), "stopped");
    let healed = lab.up();
    assert_eq!(
        (&healed.node("dev.sh")["action"], &healed.node("dev.web")["action"]),
        (&json!("kept"), &json!("launched"))
    );
    assert_eq!(healed.json()["rigResult"], "fully_restored");
}

#[test]
fn the_occupant_is_never_guessed_and_never_rewound() {
    let lab = crate::lab();
    lab.team(Runtime::ClaudeCode, &["a"]);
    lab.up();
    lab.say(A, "before the snapshot");
    let (old, snapshot) =
        (lab.seat(A).token(), lab.json(&["snapshot"]).ok().json()["snapshotId"].to_string());
    lab.say(A, "after the snapshot");
    lab.json(&["up", "--restart", A, "--fresh", A]).ok().expect_seat(A, "fresh/requested");
    lab.down();
    lab.up().expect_seat(A, "fresh/never_used");
    lab.json(&["up", "--restart", A, "--resume", "dev.a=mistyped"]).refused("invalid_argument");
    let told = lab.say(A, "in the new one");
    assert!(told.request.context.contains("you do not have its memory"));
    let new = lab.seat(A).token();
    lab.down();

    let restored = lab.json(&["restore", &snapshot]).ok();
    assert_eq!(restored.expect_seat(A, "resumed")["resumeToken"], old);
    let warnings = restored.json()["warnings"].to_string();
    assert!(warnings.contains("has grown") && warnings.contains(&new), "{warnings}");
    assert_eq!(lab.truth(A), ["before the snapshot", "after the snapshot"]);
    lab.down();

    database(&lab)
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
    assert_eq!(lab.truth(A), ["in the new one"]);
    lab.down();

    lab.team(Runtime::Codex, &["a"]);
    assert_eq!(
        lab.json(&["up"]).exits(1).expect_seat(A, "awaiting-decision/runtime_changed")["resumeToken"],
        new
    );
}

#[test]
fn down_names_the_turn_it_cuts_off_and_can_wait_for_it() {
    let lab = crate::lab();
    lab.spec(&["id: a, runtime: claude-code, restore_policy: checkpoint_only"]);
    lab.up();
    lab.say(A, "the word is marmalade");
    lab.prompt(A, "HOLD: for-ever");
    lab.wait_state(A, "busy");
    assert_eq!(lab.down().json()["cutOff"], json!([A]));

    lab.up().expect_seat(A, "fresh/policy");
    let primed = lab.prompt(A, "HOLD: a-while");
    assert!(primed.request.context.contains("user: the word is marmalade"));
    lab.wait_state(A, "busy");
    let down = lab.command(&["down", "--wait", "80", "--json"]).spawn();
    let should_run = || {
        database(&lab)
            .query_row("SELECT should_run FROM rigs", [], |row| row.get::<_, bool>(0))
            .unwrap()
    };
    rig_lab::eventually("down has begun", || !should_run());
    lab.model().release("a-while");
    assert_eq!(down.wait().ok().json()["cutOff"], json!([]));
    assert_eq!(lab.json(&["transcript", A]).ok().json()["messages"][1]["role"], "assistant");
}
