//! `rig mcp serve`, driven by a client of our own.

use std::fs;

use rig_lab::is_alive;
use serde_json::json;

use crate::support::absent_team::{absent_members, absent_team};
use crate::support::mcp::McpClient;
use crate::support::{address, column};

#[test]
fn tools_answer_as_the_commands_do_within_a_bound() {
    let lab = absent_team();
    let mut b = McpClient::of(&lab, "b");
    let body = "x".repeat(64 * 1024);
    b.answer("queue_create", json!({"to": "dev.b", "body": body, "priority": "urgent"}));
    for (tool, arguments, command) in [
        ("whoami", json!({}), &["whoami", "--session", "dev.b"][..]),
        ("queue_list", json!({}), &["queue", "list"]),
        ("queue_show", json!({"id": "q-1"}), &["queue", "show", "q-1"]),
        ("receipt", json!({"seat": "dev.sh"}), &["receipt", "show", "dev.sh"]),
        ("ps", json!({}), &["ps", "--nodes"]),
    ] {
        assert_eq!(b.answer(tool, arguments), lab.json(command).ok().json(), "{tool}");
    }
    let claimed = b.answer("queue_claim", json!({"id": "q-1"})).to_string();
    assert!(claimed.len() <= 32 * 1024 && claimed.contains("bytes left out"));
    lab.pane("dev.sh").wait_for("tulip");
    assert!(b.answer("capture", json!({"seat": "dev.sh"})).to_string().contains("tulip"));

    let sent = b.answer("broadcast", json!({"text": "Good morning"}));
    assert_eq!(column(&sent["results"], "to"), json!([address("a"), address("c")]));
    b.refused("send", json!({"to": "dev.sh", "text": "ls"}), "seat_is_terminal");
    b.refused("send", json!({"to": "dev.sh", "text": "ls", "raw": true}), "invalid_argument");
    b.refused("transcript", json!({"seat": "dev.a"}), "no_conversation");
    b.refused("queue_update", json!({"id": "q-1", "state": "failed"}), "missing_closure_reason");
    b.refused("juggle", json!({}), "tool_not_found");
    McpClient::of(&lab, "gone").refused("queue_claim", json!({"id": "q-1"}), "seat_not_found");
}

#[test]
fn only_a_seat_with_the_grant_manages_seats_and_only_in_its_own_rig() {
    let lab = absent_team();
    lab.spec_at("other.yaml", "other", &["id: x, runtime: terminal, command: sleep 3600"]);
    lab.json(&["up", "other.yaml"]).ok();
    let (mut a, mut b) = (McpClient::of(&lab, "a"), McpClient::of(&lab, "b"));
    let (common, sh) = (b.tools(), || json!({"seat": "dev.sh"}));
    let granted: Vec<_> = a.tools().into_iter().filter(|tool| !common.contains(tool)).collect();
    assert_eq!(granted, ["seat_up", "seat_down", "seat_remove"]);
    for tool in &granted {
        b.refused(tool, sh(), "not_permitted");
        a.refused(tool, json!({"seat": "dev.x@other"}), "not_permitted");
        a.refused(tool, json!({"seat": "dev.a"}), "not_permitted");
    }

    a.answer("seat_down", sh());
    assert_eq!(lab.seat("dev.sh").state(), "stopped");
    a.answer("seat_up", sh());
    assert!(is_alive(lab.seat("dev.sh").pid()));
    a.refused("seat_remove", json!({"seat": "dev.c"}), "seat_in_spec");

    // The file alone changes nothing; the grant ends once the spec is stored.
    lab.spec(&absent_members(false)[..3]);
    a.answer("seat_remove", json!({"seat": "dev.c"}));
    lab.json(&["up"]).exits(1);
    a.refused("seat_down", sh(), "not_permitted");
}

#[test]
fn a_running_server_uses_the_rig_that_is_installed_now_and_a_slow_call_holds_up_no_other() {
    let lab = absent_team();
    let mut a = McpClient::of(&lab, "a");
    a.answer("whoami", json!({}));
    let program = lab.rig_home().join("bin/rig");
    let install = |script: &str| {
        fs::remove_file(&program).unwrap();
        lab.write_program(&program, &format!("#!/bin/sh\n{script}\n"));
    };

    install("until [ -e gate ]; do sleep 0.05; done; echo '{\"release\": 2}'");
    a.write(json!({"jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": {"name": "ps"}}));
    a.ask("ping", json!({}));
    lab.write("gate", "");
    assert_eq!(a.read()["result"]["content"][0]["text"], r#"{"release":2}"#);

    install("exit 9");
    a.refused("whoami", json!({}), "tool_failed");
    fs::remove_file(&program).unwrap();
    assert_eq!(a.answer("whoami", json!({}))["identity"]["logicalId"], "dev.a");
}
