//! Each way in which a team stops.

use std::fs;

use rig_lab::{Runtime, Signal, each_runtime, eventually, is_alive, signal};
use serde_json::json;

use crate::support::conversations::{assert_plainly_resumed, lab_after, launch_and_say, say_all};
use crate::support::{A, B, SLEEPING_SH, TURNS};

each_runtime!(
    down_and_up_any_number_of_times,
    after_a_crash_each_seat_of_one_folder_gets_its_own_history,
    start_undoes_a_shutdown_but_not_a_down,
    a_call_in_flight_is_reported_and_not_run_again,
);

fn down_and_up_any_number_of_times(runtime: Runtime) {
    let (lab, conversation_id) = lab_after(runtime, &TURNS);
    for _ in 0..3 {
        lab.down();
        assert_eq!(lab.seat(A).state(), "stopped");
        let run = lab.up();
        assert_plainly_resumed(&run, A, &conversation_id);
        assert_eq!(run.json()["rigResult"], "fully_restored");
    }
    assert_eq!(lab.remembered_prompts(A), TURNS);
}

fn after_a_crash_each_seat_of_one_folder_gets_its_own_history(runtime: Runtime) {
    let lab = crate::lab();
    lab.team(runtime, &["a", "b", "unused"]);
    let token_a = launch_and_say(&lab, &TURNS);
    let token_b = say_all(&lab, B, &["only b hears of the kettle"]);
    lab.crash();

    let run = lab.up();
    assert_plainly_resumed(&run, A, &token_a);
    assert_plainly_resumed(&run, B, &token_b);
    run.expect_seat("dev.unused", "fresh/never_used");
    assert_eq!(run.json()["rigResult"], "partially_restored");
    assert_eq!(lab.remembered_prompts(A), TURNS);
    assert_eq!(lab.remembered_prompts(B), ["only b hears of the kettle"]);
    assert_eq!(lab.remembered_prompts("dev.unused"), [""; 0]);
}

fn start_undoes_a_shutdown_but_not_a_down(runtime: Runtime) {
    let (lab, conversation_id) = lab_after(runtime, &TURNS);
    lab.spec_at("parked.yaml", "parked", &[SLEEPING_SH]);
    lab.json(&["up", "parked.yaml"]).ok();
    lab.json(&["down", "parked"]).ok();

    let agent = lab.seat(A).pid();
    signal(agent, Signal::TERM);
    lab.wait_state(A, "exited");
    lab.processes().iter().for_each(|process| signal(process.pid, Signal::TERM));
    eventually("the shutdown is complete", || lab.processes().is_empty());

    lab.json(&["start"]).ok();
    let restored = lab.seat(A);
    assert_eq!(
        (restored.text("restoreOutcome"), restored.conversation_id()),
        ("resumed", conversation_id.clone())
    );
    assert_eq!(lab.seat("dev.sh").state(), "stopped");
    assert_eq!(lab.remembered_prompts(A), TURNS);

    // Only the runtime dies now, and the very next `ps` must know.
    signal(restored.pid(), Signal::KILL);
    eventually("the runtime is gone", || !is_alive(restored.pid()));
    let dead = lab.seat(A);
    assert_eq!((dead.state(), dead.text("restoreOutcome")), ("exited", "resumed"));
    assert_eq!((&dead["pid"], dead.conversation_id()), (&json!(null), conversation_id));
    let rigs = lab.json(&["ps"]).ok().json();
    let team = rigs.as_array().unwrap().iter().find(|rig| rig["rigName"] == "team").unwrap();
    assert_eq!((&team["runningCount"], &team["attentionCount"]), (&json!(0), &json!(1)));
}

fn a_call_in_flight_is_reported_and_not_run_again(runtime: Runtime) {
    let (lab, conversation_id) = lab_after(runtime, &TURNS[..1]);
    let (prompt, marker) = (lab.leave_running(A, "sleep 60"), lab.project().join("marker"));
    lab.crash();
    fs::remove_file(&marker).unwrap();

    let run = lab.up();
    assert_plainly_resumed(&run, A, &conversation_id);
    let in_flight = run.receipt(A)["inFlight"].take();
    let [call] = in_flight.as_array().unwrap().as_slice() else { panic!("{in_flight:#}") };
    assert!(call["input"].to_string().contains("touch marker; sleep 60"), "{call:#}");
    assert_ne!(call["confirmed"], "yes");
    // The command did run, so nothing may claim that it did not.
    for answer in ["started", "received", "effectObserved"] {
        assert!(call[answer] == "yes" || call[answer] == "unknown", "{answer} in {call:#}");
    }
    assert_eq!(lab.remembered_prompts(A), [TURNS[0], &prompt]);
    assert!(!marker.exists());
}
