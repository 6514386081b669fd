//! The user's tmux, and a tmux that misbehaves.

use std::fs;

use rig_lab::{Run, Signal, eventually, is_alive, signal};
use serde_json::json;

use super::{COUNTED, assert_launches, running_lab};
use crate::support::SH;

const HOSTILE_CONFIG: &str = "\
run-shell 'touch ~/config-was-read'
set -g base-index 7
set -g default-shell /bin/false
set -g default-command exit
set -g destroy-unattached on
set -g exit-unattached on
set-hook -g after-new-session kill-server
";

#[test]
fn the_users_tmux_config_and_locale_change_nothing() {
    let lab = crate::lab();
    lab.write(lab.home().join(".tmux.conf"), HOSTILE_CONFIG);
    lab.write(lab.home().join(".config/tmux/tmux.conf"), HOSTILE_CONFIG);
    lab.spec(&["id: sh, runtime: terminal, command: 'echo привет; exec sleep 3600'"]);
    for locale in [None, Some("C")] {
        let rig = |arguments: &[&str]| -> Run {
            let command = lab.command(arguments).env_remove("LANG");
            locale.iter().fold(command, |command, name| command.env("LANG", name)).run().ok()
        };
        assert_eq!(rig(&["up", "--json"]).expect_seat(SH, "fresh")["action"], "launched");
        let row = rig(&["ps", "--nodes", "--json"]).json()[0].take();
        assert_eq!(
            (&row["state"], &row["canonicalSessionName"]),
            (&json!("idle"), &json!("dev-sh@team"))
        );
        eventually("the capture is legible", || rig(&["capture", SH]).stdout.contains("привет"));
        rig(&["down"]);
        assert_eq!(lab.seat(SH).state(), "stopped");
    }
    assert!(!lab.home().join("config-was-read").exists());
}

#[test]
fn from_inside_tmux_the_users_server_is_left_alone() {
    let lab = crate::lab();
    lab.spec(&[COUNTED]);
    let outer = lab.by_hand("rig up && echo is-up; read -r go; rig down && echo \"is-down $(tmux ls | wc -l)\" | tr -s ' '; sleep 3600");
    outer.wait_for("is-up");
    let row = lab.seat(SH);
    assert!(!row.text("tmuxSocket").ends_with("by-hand") && is_alive(row.pid()));
    outer.press(&["Enter"]);
    outer.wait_for("is-down 1");
    assert!(!is_alive(row.pid()));
}

#[test]
fn when_tmux_fails_or_hangs_nothing_is_killed_or_restarted() {
    let lab = running_lab();
    let before = lab.seat(SH);
    let assert_unknown = || {
        let [ps, up] = [&["ps", "--nodes", "--json"][..], &["up", "--json"]]
            .map(|words| lab.command(words).spawn());
        assert_eq!(ps.wait().ok().json()[0]["state"], "unknown");
        let up = up.wait().exits(1);
        assert_ne!(up.expect_seat(SH, "attention_required/unverified")["action"], "launched");
    };

    lab.stand_in("tmux", "echo 'protocol version mismatch' >&2; exit 1");
    assert_unknown();
    lab.reinstall("tmux");

    let server = lab.processes().into_iter().find(|process| process.is_tmux()).unwrap().pid;
    signal(server, Signal::STOP);
    assert_unknown();
    signal(server, Signal::CONT);

    assert_eq!(lab.seat(SH).pid(), before.pid());
    assert_eq!(lab.up().node(SH)["action"], "kept");
    assert_launches(&lab, "team", 1);
}

#[test]
fn without_its_socket_file_a_live_seat_is_not_launched_twice() {
    let lab = running_lab();
    let before = lab.seat(SH);
    fs::remove_file(before.text("tmuxSocket")).unwrap();
    assert_eq!(lab.up().node(SH)["action"], "kept");
    assert_eq!(lab.seat(SH), before);
    assert_launches(&lab, "team", 1);

    fs::remove_file(before.text("tmuxSocket")).unwrap();
    lab.down();
    assert!(!is_alive(before.pid()));
}
