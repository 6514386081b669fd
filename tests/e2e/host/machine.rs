//! The machine around `rig`: its limit on open files, systemd, and a home that two hosts share.

use rig_lab::{Lab, Run, eventually};
use serde_json::Value;

use super::{assert_launches, running_lab};
use crate::support::{SH, SLEEPER, SLEEPING_SH};

fn sleepers(count: usize) -> Vec<String> {
    (0..count).map(|number| format!("id: s{number}, {SLEEPER}")).collect()
}

fn under(lab: &Lab, limit: &str, command: &str) -> Run {
    lab.program("sh", &["-c", &format!("ulimit {limit} && exec rig {command} --json")]).run()
}

#[test]
fn a_team_outgrows_the_soft_limit_on_open_files_and_its_seats_keep_that_limit() {
    let lab = crate::lab();
    let mut members = sleepers(70);
    members.push("id: sh, runtime: terminal, command: 'echo limit $(ulimit -Sn).; cat'".into());
    lab.spec(&members);
    under(&lab, "-Sn 64", "up").ok();
    assert_eq!(under(&lab, "-Sn 64", "ps").ok().json()[0]["runningCount"], 71);
    lab.pane(SH).wait_for("limit 64.");
    under(&lab, "-Sn 64", "down").ok();
    eventually("nothing is left", || lab.processes().is_empty());
}

#[test]
fn a_team_that_cannot_fit_the_hard_limit_is_refused_before_any_seat_starts() {
    let lab = crate::lab();
    lab.spec(&sleepers(33));
    under(&lab, "-n 64", "up").refused("too_many_seats");
    assert!(lab.processes().is_empty());

    lab.spec(&sleepers(32));
    under(&lab, "-n 64", "up").ok();
    // The running server's limit counts, and so do the seats of other rigs.
    lab.spec_at("other.yaml", "other", &[SLEEPING_SH]);
    lab.json(&["up", "other.yaml"]).refused("too_many_seats");
    lab.json(&["down", "team"]).ok();
    eventually("the server has ended", || lab.processes().is_empty());
    lab.json(&["up", "other.yaml"]).ok();
}

#[test]
fn tmux_is_not_shown_the_way_to_systemd() {
    let mut lab = crate::lab();
    let folder = lab.root().join("tmp");
    lab.set_env("XDG_RUNTIME_DIR", &folder);
    lab.set_env("DBUS_SESSION_BUS_ADDRESS", format!("unix:path={}/bus", folder.display()));
    lab.spec(&[SLEEPING_SH]);
    lab.up();
    let seat = lab.seat(SH);
    let shown = lab.tmux(seat.text("tmuxSocket").as_ref(), &["show-environment", "-g"]).run().ok();
    assert!(shown.stdout.contains("PATH="), "{shown}");
    assert!(!shown.stdout.contains("XDG_") && !shown.stdout.contains("DBUS_"), "{shown}");
}

#[test]
fn a_seat_that_runs_on_another_host_is_not_taken_for_gone() {
    let lab = running_lab();
    let status_file = lab.rig_home().join("run/seats/team").join(SH).join("status.json");
    lab.crash();
    let mut status: Value = serde_json::from_str(&lab.read(&status_file)).unwrap();
    status["launcher"]["boot"] = "that of another host".into();
    lab.write(&status_file, status.to_string());
    // All that shows of a launcher there is its lock.
    let home = rig_home::Home::new(lab.rig_home(), lab.home());
    let address = rig_model::Address::new(&"team".parse().unwrap(), &SH.parse().unwrap());
    let lock = rig_home::Lock::acquire(&home.seat_lock(&address), rig_lab::TIMEOUT).unwrap();

    assert_eq!(lab.seat(SH).state(), "unknown");
    assert_ne!(lab.json(&["up"]).exits(1).node(SH)["action"], "launched");
    for command in [&["down"][..], &["restore-check"], &["capture", SH]] {
        let refusal = lab.json(command).refused("seat_state_unknown");
        assert!(refusal["hint"].as_str().unwrap().contains("host"), "{refusal}");
    }
    assert_eq!(lab.json(&["send", SH, "--raw", "ls"]).exits(1).json()["reason"], "not_woken");
    assert_launches(&lab, "team", 1);

    drop(lock);
    assert_eq!(lab.up().node(SH)["action"], "launched");
}
