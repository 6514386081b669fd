//! Losses that leave the transcript looking whole.

use rig_lab::{Lab, Runtime, Signal, eventually, is_alive, signal};

use crate::support::conversations::lab_after;
use crate::support::{A, TURNS};

/// Two turns on record, and a third that the model has answered with saving switched off.
fn lab_after_an_unsaved_turn() -> Lab {
    let (lab, _) = lab_after(Runtime::CLAUDE_CODE, &TURNS[..2]);
    lab.json(&["up", "--restart", A, "--env", "CLAUDE_CODE_SKIP_PROMPT_HISTORY=1"]).ok();
    let exchange = lab.prompt(A, TURNS[2]);
    lab.pane(A).wait_for(exchange.reply.as_deref().unwrap());
    lab.wait_state(A, "idle");
    lab
}

fn assert_a_turn_is_missed(lab: &Lab) {
    let asked = lab.json(&["up"]).exits(1).expect_seat(A, "awaiting-decision/history_damaged");
    assert!(asked["detail"].as_str().unwrap().contains("4 of 6"), "{asked}");
}

#[test]
fn an_unsaved_turn_is_missed_even_if_a_stop_follows_at_once() {
    let lab = lab_after_an_unsaved_turn();
    lab.down();
    assert_a_turn_is_missed(&lab);
}

#[test]
fn a_turn_taken_with_saving_switched_off_is_a_loss() {
    let lab = lab_after_an_unsaved_turn();
    lab.seat_when(A, "warns", |row| {
        row["warnings"].to_string().contains("1 turn could not be written")
    });
    assert_eq!(lab.json(&["restore-check"]).exits(1).json()["verdict"], "not_restorable");
    lab.down();
    assert_a_turn_is_missed(&lab);
    lab.json(&["state", "rebuild"]).ok();
    assert_a_turn_is_missed(&lab);
    lab.json(&["export", "team", "../team.rig"]).ok();
    lab.json(&["down", "--delete"]).ok();
    lab.json(&["import", "../team.rig"]).ok();
    assert_a_turn_is_missed(&lab);

    lab.json(&["up", "--accept-loss", A]).ok().expect_seat(A, "operator_recovered");
    assert_eq!(lab.remembered_prompts(A), TURNS[..2]);
    lab.down();
    lab.up().expect_seat(A, "resumed");
}

#[test]
fn a_turn_taken_by_a_second_process_leaves_the_branch_to_a_person() {
    let unlocked = Runtime::all().filter(|runtime| !runtime.quirks.locks_conversation);
    let cases = unlocked.map(|runtime| (runtime, false)).chain([(Runtime::PI, true)]);
    for (runtime, is_elsewhere) in cases {
        let (lab, _) = lab_after(runtime, &TURNS[..1]);
        let seat = lab.seat(A);
        // The process of a Pi in another folder does not show which conversation it has open.
        let elsewhere = format!("cd ../tmp && exec pi --session {}", seat.transcript().display());
        let by_hand =
            lab.by_hand(if is_elsewhere { &elsewhere } else { seat.text("resumeCommand") });
        by_hand.wait_for(TURNS[0]);
        lab.say(A, TURNS[1]);
        by_hand.prompt("a word on the side");
        let transcript =
            lab.seat_when(A, "has both branches", |row| row.recorded_messages() == 6).transcript();
        let second = by_hand.pid();
        signal(second, Signal::TERM);
        eventually("the second process has ended", || !is_alive(second));
        lab.down();

        let before = lab.read(&transcript);
        assert_a_turn_is_missed(&lab);
        assert_eq!(lab.read(&transcript), before);
        lab.json(&["up", "--accept-loss", A]).ok().expect_seat(A, "operator_recovered");
        assert_eq!(lab.remembered_prompts(A).len(), 2);
        lab.down();
        lab.up().expect_seat(A, "resumed");
    }
}

#[test]
fn a_turn_cut_off_a_move_and_a_forgotten_record_are_named() {
    let (lab, conversation_id) = lab_after(Runtime::CLAUDE_CODE, &TURNS[..1]);
    let says = |text: &str| {
        let run = lab.up();
        assert!(run.node(A)["detail"].as_str().unwrap().contains(text), "{run}");
    };
    lab.prompt(A, "HOLD: for ever");
    lab.seat_when(A, "has the prompt on record", |row| row.recorded_messages() >= 3);
    lab.crash();
    says("its last turn was cut off");

    lab.down();
    lab.json(&["state", "forget", &conversation_id]).ok();
    says("no record to compare");

    lab.start_new_conversation(A);
    lab.say(A, TURNS[1]);
    says(&format!("has since moved to conversation {}", lab.seat(A).conversation_id()));
    lab.json(&["up", "--restart", A, "--fresh", A]).ok();
    lab.json(&["receipt", "verify", A]).ok();
}
