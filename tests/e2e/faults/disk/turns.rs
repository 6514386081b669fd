//! A turn that a real runtime had no room to write is never lost in silence.

use std::fs;
use std::io::Write;

use rig_lab::{Runtime, each_runtime};
use serde_json::json;

use super::{Disk, OneDiskLab, in_a_namespace, long};
use crate::support::{A, B, TULIP};

each_runtime!(
    turns_on_a_full_disk_are_missed_after_a_crash,
    with_hooks_off_and_a_crash_at_once_too,
    an_unwritten_first_turn_is_no_conversation_that_was_never_used,
    a_disk_that_was_full_while_the_seat_sat_idle_is_no_alarm,
);

fn after_one_turn(lab: OneDiskLab) -> OneDiskLab {
    lab.up();
    lab.say(A, TULIP);
    lab
}

#[track_caller]
fn crash_and_expect_a_question(lab: &OneDiskLab) {
    lab.crash();
    lab.disk.free();
    for _ in 0..2 {
        lab.json(&["up"]).exits(1).expect_seat(A, "awaiting-decision");
    }
}

fn turns_on_a_full_disk_are_missed_after_a_crash(runtime: Runtime) {
    in_a_namespace(|| {
        let lab = after_one_turn(OneDiskLab::new(runtime));
        lab.disk.fill();
        if lab.try_turn(&long("second comes the heron")) {
            lab.try_turn(&long("third comes the anvil"));
        }
        crash_and_expect_a_question(&lab);
        lab.json(&["up", "--accept-loss", A]).ok().expect_seat(A, "operator_recovered");
        assert_eq!(lab.remembered_prompts(A), [TULIP]);
        lab.crash();
        lab.up().expect_seat(A, "resumed");
    });
}

fn with_hooks_off_and_a_crash_at_once_too(runtime: Runtime) {
    in_a_namespace(|| {
        let lab = OneDiskLab::new(runtime);
        lab.switch_hooks_off();
        let lab = after_one_turn(lab);
        lab.disk.fill();
        lab.try_turn(&long("second comes the heron"));
        crash_and_expect_a_question(&lab);
    });
}

fn an_unwritten_first_turn_is_no_conversation_that_was_never_used(runtime: Runtime) {
    in_a_namespace(|| {
        let lab = after_one_turn(OneDiskLab::new(runtime));
        lab.start_new_conversation(A);
        lab.disk.fill();
        lab.try_turn(&long("second comes the heron"));
        crash_and_expect_a_question(&lab);
    });
}

#[test]
fn a_loss_that_is_only_in_a_turn_log_counts_for_a_drill_and_for_another_rig() {
    in_a_namespace(|| {
        let lab = after_one_turn(OneDiskLab::new(Runtime::CLAUDE_CODE));
        let resume = format!("{A}={}", lab.seat(A).conversation_id());
        lab.disk.fill();
        lab.try_turn(&long("second comes the heron"));
        lab.crash();
        lab.disk.free();
        lab.json(&["drill"]).exits(1);
        let up = ["up", "--name", "other", "--resume", &resume];
        assert!(lab.json(&[&up[..], &["--plan"]].concat()).stdout.contains("survive"));
        lab.json(&up).exits(1).expect_seat(A, "awaiting-decision/history_damaged");
    });
}

/// If the transcript's last block is exactly full, Pi loses the reply, yet the file looks whole.
#[test]
fn a_reply_that_pi_could_not_write_is_not_made_up_for_by_the_next_turn() {
    in_a_namespace(|| {
        let lab = after_one_turn(OneDiskLab::new(Runtime::PI));
        let (pane, transcript) = (lab.pane(A), lab.seat(A).transcript());
        lab.prompt(A, "HOLD: gate");
        lab.seat_when(A, "has the prompt on record", |row| row.recorded_messages() == 3);
        let mut text = lab.read(&transcript);
        text += &"\n".repeat(text.len().next_multiple_of(4096) - text.len());
        fs::File::options()
            .write(true)
            .open(&transcript)
            .unwrap()
            .write_all(text.as_bytes())
            .unwrap();
        lab.disk.fill();
        lab.model().release("gate");
        pane.wait_for("ENOSPC");
        lab.seat_when(A, "has stopped", |row| row.state() == "idle");
        lab.disk.free();
        lab.say(A, "third comes the anvil");
        crash_and_expect_a_question(&lab);
    });
}

#[test]
fn an_unwritten_first_turn_after_a_rename_is_missed_too() {
    in_a_namespace(|| {
        let lab = OneDiskLab::new(Runtime::CLAUDE_CODE);
        lab.up();
        lab.pane(A).submit("/rename lighthouse");
        lab.pane(A).wait_for("renamed");
        lab.disk.fill();
        lab.try_turn(&long(TULIP));
        crash_and_expect_a_question(&lab);
    });
}

fn a_disk_that_was_full_while_the_seat_sat_idle_is_no_alarm(runtime: Runtime) {
    in_a_namespace(|| {
        let lab = after_one_turn(OneDiskLab::new(runtime));
        for is_orderly in [false, true] {
            lab.disk.fill();
            lab.seat_when(A, "warns", |row| row["warnings"].to_string().contains("is full"));
            if is_orderly {
                lab.down();
            }
            lab.crash();
            lab.disk.free();
            let run = lab.up();
            assert_eq!(run.json()["rigResult"], "fully_restored", "{run}");
            assert_eq!(run.json()["warnings"], json!([]), "{run}");
        }
        assert_eq!(lab.remembered_prompts(A), [TULIP]);
    });
}

/// Only the runtime's disk is full: `RIG_HOME` has room.
#[test]
fn a_turn_that_a_runtime_had_no_room_for_is_named_at_once() {
    let carry_on = Runtime::all().filter(|runtime| runtime.screen.disk_full.is_none());
    in_a_namespace(|| carry_on.for_each(run_out_of_room));
}

fn run_out_of_room(runtime: Runtime) {
    let lab = crate::lab();
    let disk = Disk::holding(&lab, &[lab.home().join(runtime.files.transcripts)]);
    lab.team(runtime, &["a", "b"]);
    lab.up();
    for seat in [A, B] {
        lab.say(seat, TULIP);
    }
    disk.fill();
    // Longer than a free page and what is left of the transcript's last one.
    let long_prompt = "heron ".repeat(2000);

    // dev.a has room to begin its turn. The lock delays its launcher's copy until the turn is over.
    disk.free_kilobytes(4);
    let lock = lab.rig_home().join(format!("locks/vault.{}", lab.seat(A).conversation_id()));
    let vault = fs::File::open(lock).unwrap();
    vault.lock().unwrap();
    let turn = lab.pane(A).prompt(&long_prompt);
    lab.pane(A).wait_for(&format!("Reply {}.", turn.number));
    lab.wait_state(A, "idle");
    drop(vault);

    lab.pane(B).submit(&long_prompt);
    for seat in [A, B] {
        lab.seat_when(seat, "warns", |row| {
            row["warnings"].to_string().contains("could not be written")
        });
    }
    disk.free();
    lab.say(B, "third comes the anvil");
    lab.crash();

    let run = lab.json(&["up"]).exits(1);
    run.expect_seat(A, "awaiting-decision/history_damaged");
    // A runtime may make up for the write with its next turn.
    let has_it = || lab.remembered_prompts(B).iter().any(|prompt| prompt.contains("heron"));
    assert!(run.node(B)["status"] == "awaiting-decision" || has_it(), "{run}");
    lab.crash();
}
