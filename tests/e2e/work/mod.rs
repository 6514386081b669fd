//! The work queue, and the tools by which agents use it.

mod agents;
mod client;
mod deleting;
mod queue;
mod reach;
mod redaction;
mod server;

use rig_lab::{Exchange, Lab, Role, Run};
use serde_json::{Value, json};

const DONE: [&str; 4] = ["--state", "done", "--closure-reason", "no-follow-on"];

/// The rig `team`, whose agents `dev.a`, `dev.b` and `dev.c` cannot start, so that their messages
/// stay where they can be counted. `dev.a` manages seats, and the terminal `dev.sh` runs.
fn absent_team() -> Lab {
    let lab = crate::lab();
    lab.stand_in("claude", "exit 1");
    lab.spec(&members(true));
    lab.json(&["up"]).exits(1);
    lab
}

fn members(a_manages: bool) -> Vec<String> {
    vec![
        format!("id: a, runtime: claude-code, manages_seats: {a_manages}"),
        "id: b, runtime: claude-code".into(),
        "id: sh, runtime: terminal, command: 'yes tulip | head -20000; sleep 3600'".into(),
        "id: c, runtime: claude-code".into(),
    ]
}

fn address(member: &str) -> String {
    format!("dev-{member}@team")
}

/// `rig queue … --json`, typed in the seat of this member.
#[track_caller]
fn queue_in(lab: &Lab, member: &str, arguments: &[&str]) -> Run {
    rig_in(lab, &address(member), &[&["queue"], arguments].concat())
}

/// `rig … --json`, typed in the seat at this address.
#[track_caller]
fn rig_in(lab: &Lab, seat: &str, arguments: &[&str]) -> Run {
    let rig = seat.split_once('@').unwrap().1;
    lab.command(&[arguments, &["--json"]].concat()).env("RIG_SEAT", seat).env("RIG_NAME", rig).run()
}

fn words(command: &str) -> Vec<&str> {
    command.split(' ').collect()
}

/// The words that make the stub model call one of rig's tools.
fn tool(name: &str, arguments: Value) -> String {
    format!("TOOL: rig/{name} {arguments}")
}

fn results(exchange: &Exchange) -> String {
    exchange.request.texts(Role::ToolResult).join("\n")
}

/// One key of each entry of a list.
fn each(list: &Value, key: &str) -> Value {
    list.as_array().unwrap().iter().map(|entry| entry[key].clone()).collect()
}

/// How each message to this member begins, oldest first.
#[track_caller]
fn mail_of(lab: &Lab, member: &str) -> Vec<String> {
    let inbox = client::Client::of(lab, member).answer("inbox", json!({}));
    serde_json::from_value(each(&inbox["messages"], "preview")).unwrap()
}

#[track_caller]
fn history(lab: &Lab, id: &str) -> Value {
    lab.json(&["queue", "show", id]).ok().json()["transitions"].take()
}
