//! A copy of `RIG_HOME` owns none of the original's processes. Another path to it owns them all.

use std::fs;
use std::path::{Path, PathBuf};

use rig_lab::{Lab, Run, Runtime, Signal, eventually, is_alive, signal};

use super::{COUNTED, assert_launches, running_lab};
use crate::support::{SH, TULIP};

fn copy_of_home(lab: &Lab) -> PathBuf {
    lab.program("cp", &["-a", "../state", "../copy"]).run().ok();
    lab.root().join("copy")
}

#[track_caller]
fn rig_at(lab: &Lab, home: &Path, arguments: &[&str]) -> Run {
    lab.command(&[arguments, &["--json"]].concat()).env("RIG_HOME", home).run()
}

#[test]
fn nothing_typed_in_a_copy_touches_the_original() {
    let lab = crate::lab();
    let agent = format!("id: a, runtime: {}", Runtime::CODEX);
    lab.spec(&[COUNTED, &agent, "id: old, runtime: terminal, command: sleep 3600"]);
    lab.up();
    lab.say("dev.a", TULIP);
    let daemon = lab.json(&["daemon", "start"]).ok().json()["pid"].take();
    let pids = || lab.seats().iter().map(|seat| seat.pid()).collect::<Vec<_>>();
    let (before, copy) = (pids(), &copy_of_home(&lab));

    assert_eq!(rig_at(&lab, copy, &["ps"]).ok().json()[0]["runningCount"], 0);
    assert_eq!(rig_at(&lab, copy, &["daemon", "stop"]).ok().json()["wasRunning"], false);
    assert_eq!(rig_at(&lab, copy, &["send", SH, "--raw", "ls"]).json()["reason"], "exited");
    assert_eq!(rig_at(&lab, copy, &["down"]).ok().json()["stopped"], serde_json::json!([]));
    // A copy without the run folder still has the launches in its database.
    fs::remove_dir_all(copy.join("run")).unwrap();
    lab.spec(&[COUNTED, &agent]);
    rig_at(&lab, copy, &["remove", "dev.old"]).ok();
    let up = rig_at(&lab, copy, &["up"]).exits(1);
    up.expect_seat("dev.a", "awaiting-decision/conversation_in_use");
    assert_launches(&lab, "team", 2);
    rig_at(&lab, copy, &["down", "--delete"]).ok();

    assert_eq!(pids(), before);
    assert_eq!(lab.json(&["daemon", "status"]).json()["pid"], daemon);
    assert_eq!(lab.remembered_prompts("dev.a"), [TULIP]);
}

#[test]
fn orphans_are_ended_by_their_own_home_by_any_path() {
    let lab = crate::lab();
    lab.spec(&[r#"id: sh, runtime: terminal, command: 'trap "" HUP; echo deaf; exec sleep 3600'"#]);
    lab.up();
    lab.pane(SH).wait_for("deaf");
    let (orphan, launcher) = (lab.seat(SH).pid(), lab.pane(SH).pid());
    let (copy, link) = (copy_of_home(&lab), lab.root().join("link"));
    signal(launcher, Signal::KILL);
    eventually("the launcher is gone", || !is_alive(launcher));

    rig_at(&lab, &copy, &["down"]).ok();
    assert!(is_alive(orphan));
    std::os::unix::fs::symlink(lab.rig_home(), &link).unwrap();
    rig_at(&lab, &link, &["down"]).ok();
    assert!(!is_alive(orphan));
}

#[test]
fn a_home_that_is_reached_by_a_link_has_its_seats_and_its_daemon() {
    let lab = running_lab();
    lab.json(&["daemon", "start"]).ok();
    let (pid, link) = (lab.seat(SH).pid(), &lab.root().join("link"));
    std::os::unix::fs::symlink(lab.rig_home(), link).unwrap();
    assert_eq!(rig_at(&lab, link, &["daemon", "stop"]).ok().json()["wasRunning"], true);
    assert_eq!(rig_at(&lab, link, &["down"]).ok().json()["stopped"][0], SH);
    assert!(!is_alive(pid));
}

#[test]
fn a_copy_neither_works_in_the_originals_worktree_nor_doubles_its_mail() {
    let lab = crate::lab();
    lab.spec(&["id: a, runtime: pi", "id: w, runtime: terminal, worktree: true"]);
    lab.up();
    lab.say("dev.a", TULIP);
    lab.down();
    lab.json(&["send", "dev.a", "a word by mail", "--wait", "0"]).exits(1);
    let is_delivered =
        |home: &Path| rig_at(&lab, home, &["inbox"]).json()["messages"][0]["status"] == "delivered";

    let copy = &copy_of_home(&lab);
    rig_at(&lab, copy, &["up"]).exits(1).expect_seat("dev.w", "failed/launch_error");
    eventually("the copy has delivered it", || is_delivered(copy));
    rig_at(&lab, copy, &["down", "--wait", "60"]).ok();
    lab.up();
    eventually("the original knows", || is_delivered(&lab.rig_home()));
    assert_eq!(lab.remembered_prompts("dev.a").concat().matches("a word by mail").count(), 1);
}
