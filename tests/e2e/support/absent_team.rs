//! A rig whose agents never start, and helpers for its queue and mail.

use rig_lab::{Lab, Run};
use serde_json::{Value, json};

use super::mcp::McpClient;
use super::{address, column, rig_in};

/// The flags that close a work item.
pub(crate) const DONE: [&str; 4] = ["--state", "done", "--closure-reason", "no-follow-on"];

/// The rig `team`, whose agents `dev.a`, `dev.b` and `dev.c` cannot start, so that their messages
/// stay where they can be counted. `dev.a` manages seats, and the terminal `dev.sh` runs.
pub(crate) fn absent_team() -> Lab {
    let lab = crate::lab();
    lab.stand_in("claude", "exit 1");
    lab.spec(&absent_members(true));
    lab.json(&["up"]).exits(1);
    lab
}

pub(crate) fn absent_members(a_manages: bool) -> Vec<String> {
    vec![
        format!("id: a, runtime: claude-code, manages_seats: {a_manages}"),
        "id: b, runtime: claude-code".into(),
        "id: sh, runtime: terminal, command: 'yes tulip | head -20000; sleep 3600'".into(),
        "id: c, runtime: claude-code".into(),
    ]
}

/// `rig queue … --json`, typed in the seat of this member.
#[track_caller]
pub(crate) fn queue_in(lab: &Lab, member: &str, arguments: &[&str]) -> Run {
    rig_in(lab, &address(member), &[&["queue"], arguments].concat())
}

/// How each message to this member begins, oldest first.
#[track_caller]
pub(crate) fn mail_of(lab: &Lab, member: &str) -> Vec<String> {
    let inbox = McpClient::of(lab, member).answer("inbox", json!({}));
    serde_json::from_value(column(&inbox["messages"], "preview")).unwrap()
}

#[track_caller]
pub(crate) fn item_history(lab: &Lab, id: &str) -> Value {
    lab.json(&["queue", "show", id]).ok().json()["transitions"].take()
}
