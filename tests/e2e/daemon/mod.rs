//! What happens with nobody there: supervision, alerts, metrics, the service and secrets.

mod alerts;
mod lifecycle;
mod metrics;
mod secrets;
mod supervision;

use rig_lab::{Lab, eventually_some};
use serde_json::Value;

const A: &str = "dev.a";
const SLEEPER: &str = "id: a, runtime: terminal, command: sleep 3600";

/// Starts the daemon on a clock that runs this many times too fast, and gives its pid.
#[track_caller]
fn start(lab: &Lab, speed: u32) -> u32 {
    let start = lab.command(&["daemon", "start", "--json"]);
    pid_in(&start.env("RIG_CLOCK_SPEED", speed.to_string()).run().ok().json())
}

#[track_caller]
fn pid_in(document: &Value) -> u32 {
    document["pid"].as_u64().unwrap().try_into().unwrap()
}

fn configure(lab: &Lab, text: &str) {
    lab.write("../home/.config/rig/config.toml", text);
}

#[track_caller]
fn status_when(lab: &Lab, what: &str, holds: impl Fn(&Value) -> bool) -> Value {
    eventually_some(what, || Some(lab.json(&["daemon", "status"]).json()).filter(&holds))
}

/// The events of one kind about one seat.
#[track_caller]
fn events(lab: &Lab, seat: &str, kind: &str) -> Vec<Value> {
    let all = lab.json(&["events", "--after", "0"]).ok().json();
    let is_wanted = |event: &&Value| event["logicalId"] == seat && event["kind"] == kind;
    all.as_array().unwrap().iter().filter(is_wanted).cloned().collect()
}

/// Waits for the `count`th event of one kind about one seat.
#[track_caller]
fn event(lab: &Lab, seat: &str, kind: &str, count: usize) -> Value {
    let what = format!("{seat} has had {count} of {kind}");
    eventually_some(&what, || events(lab, seat, kind).into_iter().nth(count - 1))
}

/// Waits until this many seconds have passed on the daemon's clock.
#[track_caller]
fn let_pass(lab: &Lab, seconds: u64) {
    let uptime = |status: &Value| status["uptimeSeconds"].as_u64().unwrap();
    let began = uptime(&lab.json(&["daemon", "status"]).json());
    status_when(lab, "the daemon's clock has moved on", |now| uptime(now) >= began + seconds);
}
