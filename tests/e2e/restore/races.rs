//! What changes while a restore is under way, and seats that it leaves down.

use std::fs;

use rig_lab::{Runtime, each_runtime};

use crate::support::conversations::{
    assert_plainly_resumed, assert_resumed, assert_says, lab_after, say_all,
};
use crate::support::{A, B, TURNS};

each_runtime!(an_older_copy_that_is_renamed_in_is_repaired_or_not_resumed);

fn an_older_copy_that_is_renamed_in_is_repaired_or_not_resumed(runtime: Runtime) {
    let (lab, conversation_id) = lab_after(runtime, &TURNS[..1]);
    let transcript = lab.seat(A).transcript();
    let older = lab.read(&transcript);
    say_all(&lab, A, &TURNS[1..]);
    let up_with_swap_at = |point: &str, timeout: &str| {
        lab.crash();
        let pause = lab.pause_at(point);
        let up = lab.command(&["up", "--json", "--timeout", timeout]).spawn();
        pause.wait_until_reached();
        fs::rename(lab.write("../older", &older), &transcript).unwrap();
        drop(pause);
        up.wait()
    };

    let run = up_with_swap_at("check.read", "60").ok();
    assert_resumed(&run, A, &conversation_id);
    assert_says(&run, "repaired");
    assert_eq!(lab.remembered_prompts(A), TURNS);

    // A runtime that itself reports the short file is waited for until the time is up.
    let timeout = if runtime.quirks.reports_loaded_length { "5" } else { "60" };
    let run = up_with_swap_at("up.launches_recorded", timeout).exits(1);
    run.expect_seat(A, "attention_required/unverified");
    assert_says(&run, "changed after it was checked");
    // The runtime holds the older copy, whatever becomes of the file.
    lab.json(&["up"]).exits(1).expect_seat(A, "attention_required");
    if !runtime.quirks.reports_loaded_length {
        assert_eq!(lab.json(&["reconcile", A]).json()["loss"]["survivingMessages"], 2);
    }
    assert_resumed(&lab.json(&["up", "--restart", A]).ok(), A, &conversation_id);
    assert_eq!(lab.remembered_prompts(A), TURNS);
}

#[test]
fn a_seat_whose_first_launch_never_came_up_counts_against_the_result() {
    let (lab, conversation_id) = lab_after(Runtime::PI, &TURNS[..1]);
    lab.spec(&["id: a, runtime: pi", "id: b, runtime: claude-code"]);
    lab.stand_in("claude", "exec sleep 3600");
    lab.json(&["up", "--timeout", "0.5"]).exits(1).expect_seat(B, "attention_required/unverified");
    lab.crash();

    lab.stand_in("claude", "exit 7");
    let run = lab.json(&["up"]).exits(1);
    assert_plainly_resumed(&run, A, &conversation_id);
    assert_eq!(run.json()["rigResult"], "partially_restored", "{run}");
    assert_eq!(lab.json(&["ps"]).json()[0]["rigResult"], "partially_restored");
}

#[test]
fn a_transcript_cut_between_its_check_and_its_loading_is_not_resumed() {
    let lab = crate::lab();
    lab.team(Runtime::CLAUDE_CODE, &["a"]);
    lab.up();
    lab.say(A, "the first turn");
    let (transcript, length) =
        (lab.seat(A).transcript(), lab.seat(A).transcript().metadata().unwrap().len());
    lab.say(A, "the second turn");
    lab.down();
    let cut =
        format!("dd if=/dev/null of='{}' bs=1 seek={length} 2>/dev/null", transcript.display());
    lab.stand_in("claude", &format!("{cut}; exec \"$real\" \"$@\""));
    let run = lab.json(&["up"]).exits(1);
    run.expect_seat(A, "attention_required/unverified");
    assert_eq!(run.receipt(A)["checks"]["history"]["result"], "failed");

    lab.reinstall("claude");
    lab.json(&["up", "--restart", A]).ok().expect_seat(A, "resumed");
    assert_eq!(lab.remembered_prompts(A), ["the first turn", "the second turn"]);
}
