//! A pid alone names nothing.

use rig_lab::{Signal, eventually, is_alive, signal};
use serde_json::{Value, json};

use super::{assert_launches, running_lab};
use crate::support::SH;

#[test]
fn a_reused_pid_is_neither_counted_nor_signalled() {
    let lab = running_lab();
    let status_file = lab.rig_home().join("run/seats/team").join(SH).join("status.json");
    lab.seat(SH).pid();
    lab.crash();

    let stranger = lab.program("sleep", &["3600"]).spawn().pid();
    let mut status: Value = serde_json::from_str(&lab.read(&status_file)).unwrap();
    let processes = status.as_object_mut().unwrap().values_mut();
    let reused =
        processes.filter_map(|process| process.get_mut("pid")).map(|pid| *pid = json!(stranger));
    assert!(reused.count() >= 2, "{status:#}");

    for command in ["down", "up"] {
        lab.write(&status_file, status.to_string());
        let row = lab.seat(SH);
        assert!(matches!(row.state(), "exited" | "stopped") && row["pid"].is_null(), "{row:?}");
        assert_eq!(lab.json(&["ps"]).ok().json()[0]["runningCount"], 0);
        lab.json(&[command]).ok();
        assert!(is_alive(stranger), "`rig {command}` killed it");
    }
    assert_launches(&lab, "team", 2);
}

#[test]
fn what_outlives_its_launcher_is_ended_even_if_it_shows_no_variables() {
    let lab = crate::lab();
    lab.spec(&[r#"id: sh, runtime: terminal, command: 'trap "" HUP; exec env -i sleep 3600'"#]);
    lab.up();
    let (launcher, orphan) = (lab.pane(SH).pid(), lab.seat(SH).pid());
    eventually("its variables are gone", || {
        lab.processes().iter().any(|it| it.pid == orphan && it.command == "sleep 3600")
    });
    signal(launcher, Signal::KILL);
    lab.wait_state(SH, "exited");

    let outlived = is_alive(orphan);
    lab.up();
    let remains = is_alive(orphan);
    // The lab can no longer recognise this process, so the test must end it.
    if remains {
        signal(orphan, Signal::KILL);
    }
    assert!(outlived && !remains);
}
