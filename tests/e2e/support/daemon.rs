//! Starting the daemon, and waiting for what it does.

use rig_lab::{Lab, eventually_some};
use serde_json::Value;

/// Starts the daemon on a clock that runs this many times too fast, and gives its pid.
#[track_caller]
pub(crate) fn start_daemon(lab: &Lab, speed: u32) -> u32 {
    let start = lab.command(&["daemon", "start", "--json"]);
    pid_in(&start.env("RIG_CLOCK_SPEED", speed.to_string()).run().ok().json())
}

#[track_caller]
pub(crate) fn pid_in(document: &Value) -> u32 {
    document["pid"].as_u64().unwrap().try_into().unwrap()
}

#[track_caller]
pub(crate) fn daemon_status_when(lab: &Lab, what: &str, holds: impl Fn(&Value) -> bool) -> Value {
    eventually_some(what, || Some(lab.json(&["daemon", "status"]).json()).filter(&holds))
}

/// The events of one kind about one seat.
#[track_caller]
pub(crate) fn events_of(lab: &Lab, seat: &str, kind: &str) -> Vec<Value> {
    let all = lab.json(&["events", "--after", "0"]).ok().json();
    let is_wanted = |event: &&Value| event["logicalId"] == seat && event["kind"] == kind;
    all.as_array().unwrap().iter().filter(is_wanted).cloned().collect()
}

/// Waits for the `count`th event of one kind about one seat.
#[track_caller]
pub(crate) fn wait_for_event(lab: &Lab, seat: &str, kind: &str, count: usize) -> Value {
    let what = format!("{seat} has had {count} of {kind}");
    eventually_some(&what, || events_of(lab, seat, kind).into_iter().nth(count - 1))
}

/// Waits until this many seconds have passed on the daemon's clock.
#[track_caller]
pub(crate) fn let_daemon_time_pass(lab: &Lab, seconds: u64) {
    let uptime = |status: &Value| status["uptimeSeconds"].as_u64().unwrap();
    let began = uptime(&lab.json(&["daemon", "status"]).json());
    daemon_status_when(lab, "the daemon's clock has moved on", |now| {
        uptime(now) >= began + seconds
    });
}
