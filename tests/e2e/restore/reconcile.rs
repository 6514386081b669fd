//! Mending a failed seat in a shell, and having `rig reconcile` check it again.

use serde_json::json;

use crate::support::A;

#[test]
fn a_failed_seat_can_be_mended_in_a_shell_and_reconciled() {
    let lab = crate::lab();
    lab.spec(&["id: a, runtime: claude-code, env: {FLAVOUR: quince}"]);
    lab.up();
    lab.say(A, "the first turn");
    lab.down();
    lab.stand_in("claude", "exit 7");
    lab.json(&["up"]).exits(1).expect_seat(A, "failed/runtime_exited");
    lab.reinstall("claude");

    lab.json(&["attach", A, "--shell"]).ok();
    let pane = lab.pane(A);
    pane.submit("echo \"$FLAVOUR in ${PWD##*/}\"");
    pane.wait_for(&format!("quince in {}", lab.project().file_name().unwrap().display()));
    assert_eq!(lab.json(&["reconcile", A]).exits(1).json()["reason"], "fg_process_not_runtime");

    pane.submit(lab.seat(A).text("resumeCommand"));
    lab.wait_state(A, "idle");
    assert_eq!(lab.json(&["reconcile", A]).ok().json()["status"], "operator_recovered");
    let shown = lab.json(&["receipt", "show", A]).ok().json();
    assert_eq!(
        (&shown["outcome"], &shown["reconciliations"][1]["upgraded"]),
        (&json!("failed"), &json!(true))
    );
    lab.say(A, "a turn in the shell's runtime");
    lab.crash();
    lab.up().expect_seat(A, "resumed");
    assert_eq!(lab.remembered_prompts(A), ["the first turn", "a turn in the shell's runtime"]);

    // A shell in a resumed seat's pane must not count as that seat still running.
    lab.crash();
    lab.json(&["attach", A, "--shell"]).ok();
    lab.json(&["up"]).exits(1).expect_seat(A, "attention_required/unverified");
}

#[test]
fn a_repair_shell_does_not_pass_for_a_terminals_command() {
    let lab = crate::lab();
    lab.spec(&["id: a, runtime: terminal, command: exit 3"]);
    lab.json(&["up"]).exits(1);
    lab.json(&["attach", A, "--shell"]).ok();
    assert_eq!(lab.json(&["reconcile", A]).exits(1).json()["reason"], "fg_process_not_runtime");
    assert!(lab.json(&["up"]).exits(1).json()["warnings"].to_string().contains("a shell is open"));
}
