//! Which dead seats come back by themselves, and when.

use std::path::PathBuf;

use rig_lab::{Runtime, Signal, each_runtime, eventually, files_under, signal};
use serde_json::Value;

use crate::support::daemon::{
    daemon_status_when, events_of, let_daemon_time_pass, start_daemon, wait_for_event,
};
use crate::support::state::{open_database, remove_database};
use crate::support::{A, SLEEPING_A, TULIP};

each_runtime!(
    a_killed_agent_and_then_a_killed_machine_come_back,
    an_agent_that_a_signal_ends_comes_back_and_one_that_quits_does_not
);

fn an_agent_that_a_signal_ends_comes_back_and_one_that_quits_does_not(runtime: Runtime) {
    let lab = crate::lab();
    lab.team(runtime, &["a"]);
    lab.up();
    lab.say(A, TULIP);
    start_daemon(&lab, 1);
    for (ending, count) in [(Signal::TERM, 1), (Signal::HUP, 2)] {
        signal(lab.wait_state(A, "idle").pid(), ending);
        wait_for_event(&lab, A, "seat_crashed", count);
        assert_eq!(wait_for_event(&lab, A, "seat_settled", count + 1)["reason"], "resumed");
    }
    lab.wait_state(A, "idle");
    lab.pane(A).submit(runtime.keys.quit);
    assert_eq!(wait_for_event(&lab, A, "restart_withheld", 1)["reason"], "clean_exit");
}

fn a_killed_agent_and_then_a_killed_machine_come_back(runtime: Runtime) {
    let lab = crate::lab();
    let noter = r#"id: b, runtime: terminal, command: "echo $FLAG >> flag; sleep 3600""#;
    lab.spec(&[&format!("id: a, runtime: {runtime}"), noter]);
    lab.json(&["up", "--env", "FLAG=kept"]).ok();
    lab.say(A, TULIP);
    let before = lab.seat(A);
    start_daemon(&lab, 1);

    signal(before.pid(), Signal::KILL);
    assert_eq!(wait_for_event(&lab, A, "seat_settled", 2)["reason"], "resumed");
    assert_eq!(events_of(&lab, A, "seat_crashed").len(), 1);
    lab.json(&["receipt", "verify", A]).ok();

    lab.crash();
    let names = lab.model().variables().into_iter().map(|(name, _)| name);
    let bare = names.fold(lab.command(&["daemon", "start"]), |it, name| it.env_remove(name));
    bare.run().ok();
    assert_eq!(wait_for_event(&lab, A, "seat_settled", 3)["reason"], "resumed");
    assert_eq!(lab.seat(A).conversation_id(), before.conversation_id());
    assert_eq!(lab.remembered_prompts(A), [TULIP]);
    eventually("the terminal is back with its variable", || lab.read("flag") == "kept\nkept\n");
}

#[test]
fn a_seat_that_exits_at_once_backs_off_across_daemons_and_is_given_up_on() {
    let lab = crate::lab();
    lab.spec(&["id: a, runtime: terminal, command: echo >> runs; exit 3"]);
    lab.rig(&["up"]);
    let first = start_daemon(&lab, 1);
    wait_for_event(&lab, A, "restart_scheduled", 3);
    signal(first, Signal::KILL);
    daemon_status_when(&lab, "the daemon is gone", |status| status["running"] == false);
    start_daemon(&lab, 200);

    assert_eq!(wait_for_event(&lab, A, "restart_withheld", 1)["reason"], "crash_loop");
    let scheduled = events_of(&lab, A, "restart_scheduled");
    let waits =
        scheduled.iter().map(|it| it["detail"].as_str().unwrap().split(' ').nth(4).unwrap());
    assert_eq!(waits.collect::<Vec<_>>(), ["1", "2", "4", "8", "16", "32", "60", "60"]);
    let at = |event: &Value| event["at"].as_str().unwrap().parse::<jiff::Timestamp>().unwrap();
    let mut begun = events_of(&lab, A, "restart_begun");
    begun.retain(|event| event["reason"] == "crash");
    let waited = at(&begun[1]).duration_since(at(&scheduled[1]));
    assert!(waited.as_millis() > 1000, "the second restart came after {waited:?}");

    let_daemon_time_pass(&lab, 120);
    assert_eq!(lab.read("runs").len(), 1 + events_of(&lab, A, "restart_begun").len());
    assert_eq!(
        lab.json(&["daemon", "status"]).exits(1).json()["seats"][0]["supervision"],
        "given_up"
    );
}

#[test]
fn what_was_meant_stays_down_until_a_reboot() {
    let lab = crate::lab();
    lab.spec(&[
        "id: a, runtime: terminal, restart: always",
        "id: never, runtime: terminal, restart: never, command: sleep 3600",
        "id: parked, runtime: terminal, command: sleep 3600",
        "id: again, runtime: terminal, restart: always, command: read line",
        "id: done, runtime: terminal, command: read line",
    ]);
    lab.up();
    start_daemon(&lab, 100);
    lab.pane(A).submit("exit 7");
    signal(lab.seat("dev.never").pid(), Signal::KILL);
    lab.json(&["down", "--seat", "dev.parked"]).ok();
    ["dev.again", "dev.done"].into_iter().for_each(|seat| lab.pane(seat).press(&["Enter"]));

    let left = [(A, "clean_exit"), ("dev.never", "restart_never"), ("dev.done", "clean_exit")];
    for (seat, why) in left {
        assert_eq!(wait_for_event(&lab, seat, "restart_withheld", 1)["reason"], why);
    }
    assert_eq!(wait_for_event(&lab, "dev.again", "restart_begun", 1)["reason"], "finished");
    lab.json(&["daemon", "stop"]).ok();
    start_daemon(&lab, 100);
    let_daemon_time_pass(&lab, 60);
    assert!(left.iter().all(|(seat, _)| events_of(&lab, seat, "restart_begun").is_empty()));

    lab.crash();
    start_daemon(&lab, 1);
    left.iter().for_each(|(seat, _)| drop(lab.wait_state(seat, "idle")));
    assert_eq!(lab.seat("dev.parked").state(), "stopped");
}

#[test]
fn a_killed_launcher_or_tmux_server_is_a_crash_and_a_failing_tmux_is_not() {
    let lab = crate::lab();
    lab.spec(&[SLEEPING_A, "id: b, runtime: terminal"]);
    lab.up();
    start_daemon(&lab, 1);
    let parent = |pid| lab.processes().into_iter().find(|it| it.pid == pid).unwrap().parent;
    signal(parent(lab.seat(A).pid()), Signal::KILL);
    wait_for_event(&lab, A, "seat_settled", 2);
    signal(parent(parent(lab.seat(A).pid())), Signal::KILL);
    wait_for_event(&lab, A, "seat_settled", 3);
    wait_for_event(&lab, "dev.b", "seat_settled", 2);

    lab.json(&["daemon", "stop"]).ok();
    let doomed = lab.seat(A).pid();
    lab.stand_in("tmux", "echo broken >&2; exit 1");
    signal(doomed, Signal::KILL);
    start_daemon(&lab, 100);
    daemon_status_when(&lab, "the tmux check fails", |status| {
        status["health"][0]["result"] == "failed"
    });
    let_daemon_time_pass(&lab, 60);
    assert_eq!(events_of(&lab, A, "restart_begun").len(), 2);
    lab.reinstall("tmux");
    wait_for_event(&lab, A, "seat_settled", 4);
}

#[test]
fn an_answered_dialog_is_reconciled_and_a_conversation_is_never_replaced() {
    let lab = crate::lab();
    lab.trust(&[]);
    lab.spec(&["id: a, runtime: codex, restore_policy: relaunch_fresh"]);
    lab.json(&["up"]).exits(1).expect_seat(A, "attention_required/trust_dialog");
    start_daemon(&lab, 1);
    assert_eq!(wait_for_event(&lab, A, "seat_not_resumed", 1)["reason"], "attention_required");
    lab.give_trust(A, &lab.pane(A));
    assert_eq!(wait_for_event(&lab, A, "seat_reconciled", 1)["reason"], "fresh");

    lab.say(A, TULIP);
    signal(lab.seat(A).pid(), Signal::KILL);
    assert_eq!(wait_for_event(&lab, A, "restart_withheld", 1)["reason"], "would_start_fresh");
}

#[test]
fn an_hour_in_which_nothing_changes_writes_no_row() {
    let lab = crate::lab();
    lab.spec(&[SLEEPING_A, "id: b, runtime: terminal, restart: never, command: exit 1"]);
    lab.rig(&["up"]);
    start_daemon(&lab, 900);
    eventually("the first snapshot is taken", || {
        lab.json(&["snapshot", "list"]).ok().json()[0]["kind"] == "periodic"
    });
    wait_for_event(&lab, "dev.b", "restart_withheld", 1);
    let_daemon_time_pass(&lab, 300);

    let database = open_database(&lab);
    let version = || database.query_row("PRAGMA data_version", [], |row| row.get::<_, i64>(0));
    let before = version().unwrap();
    let_daemon_time_pass(&lab, 3600);
    assert_eq!(version().unwrap(), before, "{}", lab.rig(&["events"]));
    lab.down();
    assert_ne!(version().unwrap(), before);
}

#[test]
fn the_daemons_snapshots_and_the_queue_outlive_the_database_under_it() {
    let lab = crate::lab();
    lab.spec(&[SLEEPING_A]);
    lab.up();
    start_daemon(&lab, 900);
    let is_backup = |file: &PathBuf| {
        let name = file.file_name().unwrap().to_string_lossy();
        name.starts_with("rig-") && name.ends_with(".db")
    };
    eventually("a snapshot is backed up", || {
        files_under(&lab.rig_home().join("backups")).iter().any(is_backup)
    });
    lab.json(&["queue", "create", "--to", A, "--body", "Mend the gate"]).ok();
    remove_database(&lab, "rig");
    lab.json(&["state", "rebuild"]).ok();
    assert_eq!(lab.json(&["snapshot", "list"]).ok().json()[0]["kind"], "periodic");
    assert_eq!(lab.json(&["queue", "list"]).ok().json()[0]["qitemId"], "q-1");
    signal(lab.seat(A).pid(), Signal::KILL);
    wait_for_event(&lab, A, "restart_begun", 1);
}
