//! A command in an agent's sandbox, which shows it no process outside and may refuse it every socket.

use rig_lab::{Lab, Run, Runtime, eventually, is_alive};

use crate::support::conversations::running_agent;
use crate::support::{A, SLEEPING_SH, TULIP, words};

fn sandboxed(lab: &Lab, command: &str) -> Run {
    let line = format!("--map-root-user --pid --fork --mount-proc rig {command}");
    lab.program("unshare", &words(&line)).run()
}

#[test]
fn a_live_seat_that_cannot_be_seen_is_never_called_dead() {
    let lab = running_agent(Runtime::PI);
    lab.say(A, TULIP);
    let before = lab.seat(A);
    for has_sockets in [true, false] {
        if !has_sockets {
            lab.stand_in("tmux", "echo 'error connecting (Operation not permitted)' >&2; exit 1");
            sandboxed(&lab, "capture a --json").refused("seat_state_unknown");
        }
        let sent = sandboxed(&lab, "send a hello --wait 60 --json").ok().json();
        assert_eq!(sent["status"], "delivered");
        assert_eq!(sandboxed(&lab, "ps --nodes --json").ok().json()[0]["state"], "unknown");
        assert!(sandboxed(&lab, "ps").stdout.contains("team: the state of its seats is unknown"));
        for command in [
            "down --json",
            "down --delete --json",
            "attach a --shell --json",
            "restore-check --json",
        ] {
            sandboxed(&lab, command).refused("seat_state_unknown");
        }
        for command in ["ps", "inbox", "up", "up --plan", "reconcile a"] {
            let run = sandboxed(&lab, command);
            let said = format!("{}{}", run.stdout, run.stderr);
            let is_false = |word: &&str| said.contains(word);
            let words = ["exited", "stopped", "dead", "no live pane", "a@team is not running"];
            assert_eq!(words.into_iter().find(is_false), None, "{run}");
        }
    }
    lab.reinstall("tmux");
    lab.json(&["daemon", "start"]).ok();
    assert_eq!(sandboxed(&lab, "daemon status --json").json()["running"], true);
    sandboxed(&lab, "daemon stop").exits(2);
    assert_eq!(lab.json(&["daemon", "stop"]).ok().json()["wasRunning"], true);
    let after = lab.seat(A);
    assert_eq!((after.pid(), &after["restoreOutcome"]), (before.pid(), &before["restoreOutcome"]));

    lab.crash();
    eventually("the agent has ended", || !is_alive(before.pid()));
    assert_eq!(sandboxed(&lab, "send a hello --json").json()["reason"], "exited");
}

#[test]
fn text_for_a_terminal_that_cannot_be_woken_is_said_to_wait() {
    let lab = crate::lab();
    lab.spec(&[SLEEPING_SH]);
    lab.up();
    lab.json(&words("send sh --raw first")).ok();
    let run = sandboxed(&lab, "send sh --raw second --json");
    // A launcher that is still awake from the first may take it.
    let sent = run.json();
    assert!(sent["status"] != "held" || sent["reason"] == "not_woken", "{run}");
    lab.json(&words("send sh --raw third")).ok();
    lab.pane("dev.sh").wait_for("second");
}
