//! A pid alone names nothing.

use rig_lab::is_alive;
use serde_json::{Value, json};

use super::*;

#[test]
fn a_reused_pid_is_neither_counted_nor_signalled() {
    let lab = running_lab();
    let status_file = lab.rig_home().join("run/seats/team").join(SEAT).join("status.json");
    lab.seat(SEAT).pid();
    lab.crash();

    let stranger = lab.program("sleep", &["3600"]).spawn().pid();
    let mut status: Value = serde_json::from_str(&lab.read(&status_file)).unwrap();
    let processes = status.as_object_mut().unwrap().values_mut();
    let reused =
        processes.filter_map(|process| process.get_mut("pid")).map(|pid| *pid = json!(stranger));
    assert!(reused.count() >= 2, "{status:#}");

    for command in ["down", "up"] {
        lab.write(&status_file, status.to_string());
        let row = lab.seat(SEAT);
        assert!(matches!(row.state(), "exited" | "stopped") && row["pid"].is_null(), "{row:?}");
        assert_eq!(lab.json(&["ps"]).ok().json()[0]["runningCount"], 0);
        lab.json(&[command]).ok();
        assert!(is_alive(stranger), "`rig {command}` killed it");
    }
    assert_launches(&lab, "team", 2);
}
