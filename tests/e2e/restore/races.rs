//! What changes while a restore is under way, and seats that it leaves down.

use std::fs;

use rig_lab::each_runtime;

use super::*;

each_runtime!(an_older_copy_that_is_renamed_in_is_repaired_or_not_resumed);

fn an_older_copy_that_is_renamed_in_is_repaired_or_not_resumed(runtime: Runtime) {
    let (lab, token) = lab_after(runtime, &TURNS[..1]);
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
    assert_resumed(&run, A, &token);
    assert_says(&run, "repaired");
    assert_eq!(lab.truth(A), TURNS);

    // Pi itself reports a file that is too short, and so is waited for until the time is up.
    let run = up_with_swap_at("up.launches_recorded", runtime.pick(["60", "60", "5"])).exits(1);
    run.expect_seat(A, "attention_required/unverified");
    assert_says(&run, "changed after it was checked");
    // The runtime holds the older copy, whatever becomes of the file.
    lab.json(&["up"]).exits(1).expect_seat(A, "attention_required");
    if runtime != Runtime::Pi {
        assert_eq!(lab.json(&["reconcile", A]).json()["loss"]["survivingMessages"], 2);
    }
    assert_resumed(&lab.json(&["up", "--restart", A]).ok(), A, &token);
    assert_eq!(lab.truth(A), TURNS);
}

#[test]
fn a_seat_whose_first_launch_never_came_up_counts_against_the_result() {
    let (lab, token) = lab_after(Runtime::Pi, &TURNS[..1]);
    lab.spec(&["id: a, runtime: pi", "id: b, runtime: claude-code"]);
    lab.stand_in("claude", "exec sleep 3600");
    lab.json(&["up", "--timeout", "0.5"]).exits(1).expect_seat(B, "attention_required/unverified");
    lab.crash();

    lab.stand_in("claude", "exit 7");
    let run = lab.json(&["up"]).exits(1);
    assert_plainly_resumed(&run, A, &token);
    assert_eq!(run.json()["rigResult"], "partially_restored", "{run}");
    assert_eq!(lab.json(&["ps"]).json()[0]["rigResult"], "partially_restored");
}
