//! Start-up steps arrive or are reported, and one that is not idempotent never runs twice.

use rig_lab::{Lab, Role, Runtime, each_runtime, eventually};

use super::{
    KILL_LAUNCHER, SHELL, assert_once_in_order, interfere, send_without_waiting, statuses,
    watch_typing,
};
use crate::support::A;

each_runtime!(steps_go_by_occasion_and_commands_are_run);

fn action(kind: &str, value: &str, more: &str) -> String {
    format!("{{type: {kind}, value: '{value}', {more}}}")
}

const ALWAYS: &str = "idempotent: true";
const ONCE: &str = "idempotent: false, applies_on: [fresh_start]";

fn wait_settled(lab: &Lab, expected: &[&str]) {
    eventually("all is settled", || statuses(lab).iter().all(|it| !it.starts_with(['h', 'q'])));
    assert_eq!(statuses(lab), expected);
}

fn steps_go_by_occasion_and_commands_are_run(runtime: Runtime) {
    let lab = crate::lab();
    lab.write("role.txt", "You keep the lighthouse.");
    let command = &format!("{} beacon", runtime.keys.rename);
    let mut actions = vec![
        action("send_text", "Light the lamp.", ONCE),
        action("slash_command", command, ONCE),
        action("send_text", "Welcome back.", "idempotent: true, applies_on: [restore]"),
    ];
    let mut expected = vec!["delivered", "delivered", "typed"];
    if let Some(command) = runtime.keys.command_with_hint {
        actions.push(action("slash_command", command, ONCE));
        expected.push("typed");
    }
    if runtime.quirks.rejects_unknown_commands {
        actions.push(action("slash_command", "/zzyzx", ONCE));
        actions.push(action("send_text", "Trim the wick.", ONCE));
        expected.extend(["failed/rejected", "delivered"]);
    }
    let startup = format!("{{files: [{{path: role.txt}}], actions: [{}]}}", actions.join(", "));
    lab.spec(&[format!("id: a, runtime: {runtime}, startup: {startup}")]);
    lab.up();
    wait_settled(&lab, &expected);
    lab.pane(A).wait_for("beacon");

    lab.wait_state(A, "idle");
    lab.down();
    send_without_waiting(&lab, "later", "Ordinary mail.");
    lab.up().expect_seat(A, "resumed");
    expected.extend(["delivered"; 3]);
    wait_settled(&lab, &expected);
    let prompts = lab.probe(A).request.texts(Role::User).join("\n");
    assert_eq!(prompts.matches("You keep the lighthouse.").count(), 2, "{prompts}");
    assert_once_in_order(&prompts, &["Light the lamp.", "Welcome back.", "Ordinary mail."]);
    assert!(!prompts.contains(command), "{prompts}");

    lab.down();
    lab.json(&["up", "--fresh", A]).ok().expect_seat(A, "fresh/requested");
    expected.push("delivered");
    wait_settled(&lab, &expected);
    let prompts = lab.probe(A).request.texts(Role::User).join("\n");
    assert!(prompts.contains("lighthouse") && !prompts.contains("Light the lamp."), "{prompts}");
}

#[test]
fn a_terminals_steps_are_typed_and_a_crash_repeats_none_that_must_run_once() {
    let lab = crate::lab();
    watch_typing(&lab);
    let actions = [
        action("send_text", "echo once >> log", ONCE),
        action("send_text", "echo always >> log", ALWAYS),
        action("send_text", "echo fresh >> log", "idempotent: true, applies_on: [fresh_start]"),
    ];
    lab.spec(&[format!("{SHELL}, startup: {{actions: [{}]}}", actions.join(", "))]);
    let log = lab.write("log", "");
    let until_run = format!("until [ -s {} ]; do sleep 0.05; done; {KILL_LAUNCHER}", log.display());
    interfere(&lab, "after-enter", &until_run);
    lab.up();
    lab.wait_state("dev.sh", "exited");

    lab.up();
    wait_settled(&lab, &["failed/interrupted", "failed/missed", "typed"]);
    eventually("the step has run", || lab.read("log") == "once\nalways\n");
}
