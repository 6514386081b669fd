//! A turn that a real runtime had no room to write is never lost in silence.

use std::fs;
use std::io::Write;

use rig_lab::{Runtime, each_runtime};
use serde_json::json;

use super::{Disk, Laptop, in_a_namespace, long};
use crate::faults::{A, B};

each_runtime!(
    turns_on_a_full_disk_are_missed_after_a_crash,
    with_hooks_off_and_a_crash_at_once_too,
    an_unwritten_first_turn_is_no_conversation_that_was_never_used,
    a_disk_that_was_full_while_the_seat_sat_idle_is_no_alarm,
);

const FIRST: &str = "first comes the tulip";

fn after_one_turn(laptop: Laptop) -> Laptop {
    laptop.up();
    laptop.say(A, FIRST);
    laptop
}

#[track_caller]
fn crash_and_expect_a_question(laptop: &Laptop) {
    laptop.crash();
    laptop.disk.free();
    for _ in 0..2 {
        laptop.json(&["up"]).exits(1).expect_seat(A, "awaiting-decision");
    }
}

fn turns_on_a_full_disk_are_missed_after_a_crash(runtime: Runtime) {
    in_a_namespace(|| {
        let laptop = after_one_turn(Laptop::new(runtime));
        laptop.disk.fill();
        if laptop.try_turn(&long("second comes the heron")) {
            laptop.try_turn(&long("third comes the anvil"));
        }
        crash_and_expect_a_question(&laptop);
        laptop.json(&["up", "--accept-loss", A]).ok().expect_seat(A, "operator_recovered");
        assert_eq!(laptop.truth(A), [FIRST]);
        laptop.crash();
        laptop.up().expect_seat(A, "resumed");
    });
}

fn with_hooks_off_and_a_crash_at_once_too(runtime: Runtime) {
    in_a_namespace(|| {
        let laptop = Laptop::new(runtime);
        laptop.switch_hooks_off(runtime);
        let laptop = after_one_turn(laptop);
        laptop.disk.fill();
        laptop.try_turn(&long("second comes the heron"));
        crash_and_expect_a_question(&laptop);
    });
}

fn an_unwritten_first_turn_is_no_conversation_that_was_never_used(runtime: Runtime) {
    in_a_namespace(|| {
        let laptop = after_one_turn(Laptop::new(runtime));
        laptop.start_new_conversation(runtime, A);
        laptop.disk.fill();
        laptop.try_turn(&long("second comes the heron"));
        crash_and_expect_a_question(&laptop);
    });
}

#[test]
fn a_loss_that_is_only_in_a_turn_log_counts_for_a_drill_and_for_another_rig() {
    in_a_namespace(|| {
        let laptop = after_one_turn(Laptop::new(Runtime::ClaudeCode));
        let resume = format!("{A}={}", laptop.seat(A).token());
        laptop.disk.fill();
        laptop.try_turn(&long("second comes the heron"));
        laptop.crash();
        laptop.disk.free();
        laptop.json(&["drill"]).exits(1);
        let up = ["up", "--name", "other", "--resume", &resume];
        assert!(laptop.json(&[&up[..], &["--plan"]].concat()).stdout.contains("survive"));
        laptop.json(&up).exits(1).expect_seat(A, "awaiting-decision/history_damaged");
    });
}

/// Where a file's last block is full to the byte, Pi loses the reply and nothing of the chain.
#[test]
fn a_reply_that_pi_could_not_write_is_not_made_up_for_by_the_next_turn() {
    in_a_namespace(|| {
        let laptop = after_one_turn(Laptop::new(Runtime::Pi));
        let (pane, transcript) = (laptop.pane(A), laptop.seat(A).transcript());
        laptop.prompt(A, "HOLD: gate");
        laptop.seat_when(A, "has the prompt on record", |row| row.recorded_messages() == 3);
        let mut text = laptop.read(&transcript);
        text += &"\n".repeat(text.len().next_multiple_of(4096) - text.len());
        fs::File::options()
            .write(true)
            .open(&transcript)
            .unwrap()
            .write_all(text.as_bytes())
            .unwrap();
        laptop.disk.fill();
        laptop.model().release("gate");
        pane.wait_for("ENOSPC");
        laptop.seat_when(A, "has stopped", |row| row.state() == "idle");
        laptop.disk.free();
        laptop.say(A, "third comes the anvil");
        crash_and_expect_a_question(&laptop);
    });
}

#[test]
fn an_unwritten_first_turn_after_a_rename_is_missed_too() {
    in_a_namespace(|| {
        let laptop = Laptop::new(Runtime::ClaudeCode);
        laptop.up();
        laptop.pane(A).submit("/rename lighthouse");
        laptop.pane(A).wait_for("renamed");
        laptop.disk.fill();
        laptop.try_turn(&long(FIRST));
        crash_and_expect_a_question(&laptop);
    });
}

fn a_disk_that_was_full_while_the_seat_sat_idle_is_no_alarm(runtime: Runtime) {
    in_a_namespace(|| {
        let laptop = after_one_turn(Laptop::new(runtime));
        for is_orderly in [false, true] {
            laptop.disk.fill();
            laptop.seat_when(A, "warns", |row| row["warnings"].to_string().contains("is full"));
            if is_orderly {
                laptop.down();
            }
            laptop.crash();
            laptop.disk.free();
            let run = laptop.up();
            assert_eq!(run.json()["rigResult"], "fully_restored", "{run}");
            assert_eq!(run.json()["warnings"], json!([]), "{run}");
        }
        assert_eq!(laptop.truth(A), [FIRST]);
    });
}

/// With room in `RIG_HOME`. Pi takes no prompt that it cannot write.
#[test]
fn a_turn_that_claude_code_had_no_room_for_is_named_at_once() {
    in_a_namespace(|| run_out_of_room(Runtime::ClaudeCode));
}

#[test]
fn a_turn_that_codex_had_no_room_for_is_named_at_once() {
    in_a_namespace(|| run_out_of_room(Runtime::Codex));
}

fn run_out_of_room(runtime: Runtime) {
    let lab = crate::lab();
    let disk = Disk::holding(&lab, &[lab.home().join(runtime.transcript_folder())]);
    lab.team(runtime, &["a", "b"]);
    lab.up();
    for seat in [A, B] {
        lab.say(seat, FIRST);
    }
    disk.fill();
    // Longer than a free page and what is left of the transcript's last one.
    let long_prompt = "heron ".repeat(2000);

    // A has room to open its turn, and its launcher gets to copy only once the turn is over.
    disk.free_kilobytes(4);
    let lock = lab.rig_home().join(format!("locks/vault.{}", lab.seat(A).token()));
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
    let has_it = || lab.truth(B).iter().any(|prompt| prompt.contains("heron"));
    assert!(run.node(B)["status"] == "awaiting-decision" || has_it(), "{run}");
    lab.crash();
}
