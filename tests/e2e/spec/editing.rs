//! A spec that changes while its team runs.

use std::fs;

use rig_lab::{Runtime, eventually, is_alive};
use serde_json::json;

use crate::support::{A, SLEEPING_SH};

#[test]
fn new_seats_start_changed_ones_wait_and_dropped_ones_stay() {
    let lab = crate::lab();
    let terminal = |id: &str| format!("id: {id}, runtime: terminal, command: sleep 3600");
    lab.spec(&[
        "id: a, runtime: claude-code, instructions: You bake bread.".to_owned(),
        terminal("old"),
    ]);
    lab.up();
    lab.say(A, "the first turn");
    let (agent, old) = (lab.seat(A), lab.seat("dev.old").pid());
    lab.json(&["remove", "dev.old"]).refused("seat_in_spec");

    lab.spec(&[
        "id: a, runtime: claude-code, instructions: You brew tea.".to_owned(),
        terminal("new"),
    ]);
    let plan = lab.json(&["up", "--plan"]).ok();
    let planned = [A, "dev.new", "dev.old"]
        .map(|seat| json!([plan.node(seat)["change"], plan.node(seat)["intent"]]));
    assert_eq!(
        json!(planned),
        json!([["changed", "keep"], ["added", "fresh"], ["dropped", "keep"]])
    );
    assert_eq!(lab.seats().len(), 2);

    let applied = lab.up();
    applied.expect_seat("dev.new", "fresh/first_launch");
    let warnings = applied.json()["warnings"].to_string();
    assert!(
        warnings.contains("--restart dev.a") && warnings.contains("rig remove dev.old@team"),
        "{warnings}"
    );
    assert!(lab.seat(A).pid() == agent.pid() && is_alive(old));

    let restarted = lab.json(&["up", "--restart", A]).ok();
    assert_eq!(restarted.expect_seat(A, "resumed")["resumeToken"], agent.conversation_id());
    assert_eq!(
        restarted.json()["rigResult"],
        "fully_restored",
        "a seat added later does not count"
    );
    let next = lab.probe(A);
    assert!(
        next.request.context.contains("You brew tea.")
            && next.request.body.contains("the first turn")
    );

    lab.json(&["remove", "dev.old"]).ok();
    assert!(!is_alive(old) && !is_alive(agent.pid()));
    assert_eq!(lab.up().json()["warnings"], json!([]));
}

#[test]
fn a_rig_outlives_its_spec_file() {
    let lab = crate::lab();
    let spec = lab.spec(&[SLEEPING_SH]);
    lab.up();
    lab.down();
    fs::remove_file(spec).unwrap();
    let run = lab.json(&["up", "team"]).ok();
    run.expect_seat("dev.sh", "fresh/terminal");
    assert!(run.json()["warnings"].to_string().contains("stored copy"));
}

#[test]
fn an_agent_that_has_become_a_terminal_is_asked_about_once() {
    let lab = crate::lab();
    lab.team(Runtime::CLAUDE_CODE, &["a"]);
    lab.up();
    lab.say(A, "the first turn");
    lab.down();
    lab.spec(&["id: a, runtime: terminal"]);
    lab.json(&["up"]).exits(1).expect_seat(A, "awaiting-decision/runtime_changed");
    lab.json(&["up", "--fresh", A]).ok();
    lab.down();
    lab.up().expect_seat(A, "fresh");

    lab.down();
    lab.team(Runtime::CLAUDE_CODE, &["a"]);
    lab.up().expect_seat(A, "resumed");
    assert_eq!(lab.remembered_prompts(A), ["the first turn"]);
}

#[test]
fn a_changed_runtime_fails_its_drill_and_a_dropped_seat_is_missed_in_an_export() {
    let lab = crate::lab();
    lab.spec(&["id: a, runtime: claude-code"]);
    lab.up();
    lab.say("dev.a", "remember the tulip");
    lab.down();
    lab.spec(&["id: a, runtime: pi"]);
    lab.json(&["up"]).exits(1).expect_seat("dev.a", "awaiting-decision/runtime_changed");
    let drilled = lab.json(&["drill"]).exits(1).json();
    assert_eq!(drilled["nodes"][0]["detail"], "its conversation belongs to Claude Code");

    lab.spec(&["id: sh, runtime: terminal"]);
    lab.up();
    let exported = lab.json(&["export", "team", "../team.rig"]).ok().json();
    assert!(exported["warnings"].to_string().contains("dev.a is no longer in"), "{exported}");
}

#[test]
fn a_changed_variable_or_name_is_never_passed_over_in_silence() {
    let lab = crate::lab();
    let seat = [r#"id: a, runtime: terminal, command: 'echo "$OLD,$SET" >>seen; sleep 3600'"#];
    lab.spec(&seat);
    lab.write("seen", "");
    lab.command(&["up", "--env", "SET=1"]).env("OLD", "stale").run().ok();
    let warnings =
        |flags: &[&str]| lab.json(&[&["up"], flags].concat()).ok().json()["warnings"].take();
    assert_eq!(warnings(&["--env", "SET=1"]), json!([]));
    for change in [["--env", "SET=2"], ["--unset", "OLD"]] {
        assert!(warnings(&change).to_string().contains("--restart dev.a"));
    }
    assert_eq!(warnings(&["--restart", A]), json!([]));
    eventually("it has the changes", || lab.read("seen") == "stale,1\n,2\n");

    lab.spec_at("rig.yaml", "renamed", &seat);
    assert!(warnings(&["--plan"]).to_string().contains("earlier name was team"));
}
