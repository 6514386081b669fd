//! Starting, stopping, upgrading and installing the daemon. None of it touches a seat.

use std::fs;

use rig_lab::{Signal, eventually, is_alive, signal};

use crate::support::daemon::{daemon_status_when, pid_in, start_daemon, wait_for_event};
use crate::support::{A, SLEEPING_A};

#[test]
fn one_daemon_outlives_the_seat_that_started_it_and_has_none_of_its_variables() {
    let lab = crate::lab();
    let starter =
        "id: b, runtime: terminal, env: {OWN: seat-only}, command: rig daemon start; sleep 3600";
    lab.spec(&[SLEEPING_A, starter]);
    lab.up();
    let (seat, daemon) = (
        lab.seat(A).pid(),
        pid_in(&daemon_status_when(&lab, "it runs", |it| it["version"].is_string())),
    );
    let process = lab.processes().into_iter().find(|process| process.pid == daemon).unwrap();
    assert!(["seat-only", "RIG_LAUNCH", "RIG_SEAT"].iter().all(|text| !process.mentions(text)));

    lab.json(&["down", "--seat", "dev.b"]).ok();
    assert_eq!(start_daemon(&lab, 1), daemon);
    lab.json(&["daemon", "run"]).refused("daemon_running");
    assert_eq!(lab.json(&["daemon", "stop"]).ok().json()["wasRunning"], true);
    assert!(!is_alive(daemon) && is_alive(seat));
    assert_eq!(lab.json(&["daemon", "stop"]).ok().json()["wasRunning"], false);

    lab.configure("[alerts]\nwebhok = 'x'");
    lab.json(&["daemon", "start"]).refused("invalid_config");
}

#[test]
fn the_daemon_becomes_a_newer_binary_but_not_a_broken_one() {
    let lab = crate::lab();
    lab.spec(&[SLEEPING_A]);
    lab.up();
    let (seat, daemon) = (lab.seat(A).pid(), start_daemon(&lab, 1));
    let upgrade = |script: &str| {
        lab.stand_in("rig", script);
        fs::rename(lab.root().join("bin/rig"), lab.rig_home().join("bin/rig")).unwrap();
        lab.reinstall("rig");
    };
    let log = || lab.read("../state/logs/daemon.log");
    upgrade("exit 1");
    eventually("the broken one is passed over", || log().contains("does not run"));
    upgrade(r#"exec "$real" "$@""#);
    eventually("it has started again", || log().matches("supervises").count() == 2);
    assert_eq!((start_daemon(&lab, 1), lab.seat(A).pid()), (daemon, seat));
}

#[cfg(target_os = "linux")]
#[test]
fn the_service_is_installed_through_systemd_and_removed_again() {
    let mut lab = crate::lab();
    lab.stand_in("loginctl", "echo Linger=no");
    lab.stand_in("systemctl", "echo no bus >&2; exit 1");
    let plain = lab.json(&["daemon", "install", "--print"]).ok().json();
    lab.set_env("RIG_HOME", lab.root().join("100% \"odd\" $state"));
    let printed = lab.json(&["daemon", "install", "--print"]).ok().json();
    let path = std::path::Path::new(printed["path"].as_str().unwrap());
    assert!(plain["path"] != printed["path"] && !lab.rig_home().exists());
    lab.json(&["daemon", "install"]).refused("service_manager_failed");
    assert!(!path.exists());

    lab.stand_in("systemctl", r#"echo "$2" >> calls; [ "$2" != restart ] || rig daemon start"#);
    let installed = lab.json(&["daemon", "install"]).ok().json();
    assert!(installed["warnings"][0].as_str().unwrap().contains("loginctl enable-linger"));
    assert_eq!(lab.read(path), printed["text"]);
    assert!(lab.read(path).contains("\nKillMode=process\n"));
    assert_eq!(lab.json(&["daemon", "status"]).json()["servicePath"], printed["path"]);
    if std::path::Path::new("/usr/bin/systemd-analyze").exists() {
        let verify = lab.program("systemd-analyze", &["verify", path.to_str().unwrap()]).run().ok();
        assert!(!verify.stderr.contains(path.file_name().unwrap().to_str().unwrap()), "{verify}");
    }

    assert_eq!(lab.json(&["daemon", "uninstall"]).ok().json()["removed"], true);
    assert_eq!(lab.read("calls"), "daemon-reload\nenable\nrestart\ndisable\n");
    assert_eq!(lab.json(&["daemon", "uninstall"]).ok().json()["removed"], false);
}

#[test]
fn a_kill_at_any_durable_step_loses_no_alert_restart_or_secret() {
    let lab = crate::lab();
    let kill_at = |point: &str, command: &[&str]| {
        lab.command(command).env("RIG_CRASH_AT", point).stdin("value").run().exits(128 + 9);
    };
    lab.configure("[alerts]\ncommand = 'echo $RIG_ALERT_ID >> ~/ids'");
    lab.spec(&[SLEEPING_A]);
    lab.up();
    signal(lab.seat(A).pid(), Signal::KILL);
    wait_for_event(&lab, A, "seat_exited", 1);
    for point in ["alert.raised", "daemon.streak_recorded", "alert.routed", "alert.sent"] {
        kill_at(point, &["daemon", "run"]);
    }
    start_daemon(&lab, 100);
    lab.wait_state(A, "idle");
    let id =
        format!("{}\n", wait_for_event(&lab, A, "seat_crashed", 1)["replayId"].as_str().unwrap());
    daemon_status_when(&lab, "all is sent", |status| status["unsentAlerts"][0].is_null());
    assert_eq!(lab.read("../home/ids"), id.repeat(2));

    let names = || lab.json(&["secret", "list"]).ok().json().as_array().unwrap().len();
    for name in ["ONE", "TWO"] {
        kill_at("secret.set", &["secret", "set", name]);
    }
    kill_at("secret.removed", &["secret", "rm", "ONE"]);
    assert_eq!(names(), 1);
    kill_at("secret.reset", &["secret", "reset", "--force"]);
    assert_eq!(names(), 0);

    for manager in ["systemctl", "launchctl"] {
        lab.stand_in(manager, "exit 0");
    }
    kill_at("service.written", &["daemon", "install"]);
    assert_eq!(lab.json(&["daemon", "uninstall"]).ok().json()["removed"], true);
}
