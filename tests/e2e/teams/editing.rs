//! A spec that changes while its team runs.

use rig_lab::is_alive;
use serde_json::json;

use super::*;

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
        warnings.contains("--restart dev.a") && warnings.contains("rig remove dev-old@team"),
        "{warnings}"
    );
    assert!(lab.seat(A).pid() == agent.pid() && is_alive(old));

    let restarted = lab.json(&["up", "--restart", A]).ok();
    assert_eq!(restarted.expect_seat(A, "resumed")["resumeToken"], agent.token());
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
    let spec = lab.spec(&["id: sh, runtime: terminal, command: sleep 3600"]);
    lab.up();
    lab.down();
    std::fs::remove_file(spec).unwrap();
    let run = lab.json(&["up", "team"]).ok();
    run.expect_seat("dev.sh", "fresh/terminal");
    assert!(run.json()["warnings"].to_string().contains("stored copy"));
}
