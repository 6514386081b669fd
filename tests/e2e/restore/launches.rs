//! Launches that fail, and launches that must not happen.

use std::fs;

use rig_lab::{Lab, Run, Runtime, Signal, each_runtime, eventually, is_alive, signal};
use serde_json::json;

use crate::support::conversations::{assert_plainly_resumed, lab_after, launch_and_say, say_all};
use crate::support::{A, B, SLEEPING_SH, TURNS};

each_runtime!(
    a_failed_launch_names_its_cause_and_can_be_mended,
    a_conversation_never_has_two_processes
);

fn a_failed_launch_names_its_cause_and_can_be_mended(runtime: Runtime) {
    let lab = crate::lab();
    let folder = lab.project().join("sub");
    fs::create_dir(&folder).unwrap();
    lab.spec(&[
        format!("id: a, runtime: {runtime}, cwd: sub"),
        format!("id: b, runtime: {runtime}"),
    ]);
    let (token_a, token_b) = (launch_and_say(&lab, &TURNS[..1]), say_all(&lab, B, &TURNS[1..2]));
    lab.crash();

    fs::remove_dir_all(&folder).unwrap();
    let run = lab.json(&["up"]).exits(1);
    assert_failed(&lab, &run, "folder_missing", folder.to_str().unwrap());
    assert_plainly_resumed(&run, B, &token_b);
    assert_eq!(run.json()["rigResult"], "partially_restored");
    let neighbour = lab.seat(B).pid();
    fs::create_dir(&folder).unwrap();

    lab.uninstall(runtime.program);
    assert_failed(&lab, &lab.json(&["up"]).exits(1), "program_missing", runtime.program);

    lab.stand_in(runtime.program, "echo 'out of cheese'; exit 7");
    let run = lab.json(&["up"]).exits(1);
    assert_failed(&lab, &run, "runtime_exited", "status 7");
    assert!(run.receipt(A).to_string().contains("out of cheese"), "{:#}", run.receipt(A));

    lab.reinstall(runtime.program);
    let run = lab.up();
    assert_plainly_resumed(&run, A, &token_a);
    assert_eq!(
        (run.expect_seat(B, "resumed")["action"].take(), lab.seat(B).pid()),
        (json!("kept"), neighbour)
    );
    assert_eq!(run.json()["rigResult"], "fully_restored");
    assert_eq!(lab.remembered_prompts(A), TURNS[..1]);
}

#[track_caller]
fn assert_failed(lab: &Lab, run: &Run, reason: &str, cause: &str) {
    let node = run.expect_seat(A, &format!("failed/{reason}"));
    assert!(node["detail"].as_str().unwrap().contains(cause), "no {cause:?} in\n{run}");
    assert_eq!(run.receipt(A)["outcome"], "failed");
    assert_eq!(lab.seat(A)["pid"], json!(null));
}

fn a_conversation_never_has_two_processes(runtime: Runtime) {
    let (lab, conversation_id) = lab_after(runtime, &TURNS[..1]);
    let resume_command = lab.seat(A).text("resumeCommand").to_owned();
    lab.crash();

    let launches = lab.root().join("launches");
    let count = format!("[ -t 0 ] && echo >>'{}'\nexec \"$real\" \"$@\"", launches.display());
    lab.stand_in(runtime.program, &count);
    let racers = [(); 2].map(|()| lab.command(&["up", "--json"]).spawn());
    let mut actions =
        racers.map(|up| up.wait().ok().expect_seat(A, "resumed")["action"].to_string());
    actions.sort();
    assert_eq!(actions, [r#""kept""#, r#""launched""#]);
    let pid = lab.seat(A).pid();
    assert_eq!(lab.up().expect_seat(A, "resumed")["action"], "kept");
    assert_eq!((lab.seat(A).pid(), lab.read(&launches).lines().count()), (pid, 1));

    lab.down();
    let by_hand = lab.by_hand(&resume_command);
    by_hand.wait_for(TURNS[0]);
    if let Some(text) = runtime.screen.ready_after_resume {
        by_hand.wait_for(text);
    }
    let reply = by_hand.prompt(TURNS[1]).reply.clone().unwrap();
    eventually("that turn is on disk", || lab.read(lab.seat(A).transcript()).contains(&reply));
    lab.json(&["up"]).exits(1).expect_seat(A, "awaiting-decision/conversation_in_use");
    assert_eq!(lab.read(&launches).lines().count(), 2);
    let holder = by_hand.pid();
    assert!(is_alive(holder));

    signal(holder, Signal::TERM);
    eventually("the agent started by hand has ended", || lab.processes().is_empty());
    assert_plainly_resumed(&lab.up(), A, &conversation_id);
    assert_eq!(lab.remembered_prompts(A), TURNS[..2]);
}

#[test]
fn a_second_checkout_cannot_take_the_name() {
    let lab = crate::lab();
    lab.spec(&[SLEEPING_SH]);
    lab.up();
    let before = lab.seat("dev.sh");
    let second = lab.spec_at("../second/rig.yaml", "team", &["id: other, runtime: terminal"]);
    let up_there = |arguments| lab.command(arguments).cwd(second.parent().unwrap()).run();

    let error = up_there(&["up", "--json"]).refused("rig_name_taken");
    assert!(error["hint"].as_str().unwrap().contains("--name"), "{error}");
    assert_eq!(lab.seats(), std::slice::from_ref(&before));

    up_there(&["up", "--json", "--name", "team2"]).ok();
    assert_eq!(lab.seat("dev.other@team2").state(), before.state());
    assert_eq!(lab.seat("dev.sh@team"), before);
}

#[test]
fn a_runtime_that_shows_nothing_is_unverified_and_left_alone() {
    let lab = crate::lab();
    lab.team(Runtime::CODEX, &["a"]);
    lab.stand_in("codex", "echo 'A screen from the future'; exec sleep 3600");
    lab.json(&["up", "--timeout", "1"]).exits(1).expect_seat(A, "attention_required/unverified");
    eventually("its screen shows", || lab.rig(&["capture", A]).stdout.contains("from the future"));
    assert_eq!(lab.json(&["up"]).exits(1).node(A)["action"], "kept");

    // The conversation may have had turns, so no `rig up` may treat it as unused.
    lab.down();
    for _ in 0..2 {
        lab.json(&["up"]).exits(1).expect_seat(A, "awaiting-decision/occupant_ambiguous");
    }
}

#[test]
fn a_plan_changes_nothing() {
    let lab = crate::lab();
    lab.spec(&[SLEEPING_SH, "id: lost, runtime: terminal, cwd: nowhere"]);
    let plan = lab.json(&["up", "--plan"]).exits(1);
    assert_eq!(
        (&plan.node("dev.sh")["intent"], &plan.node("dev.lost")["intent"]),
        (&"fresh".into(), &"fail".into())
    );
    assert_eq!(lab.json(&["ps"]).ok().json(), serde_json::json!([]));
    assert!(!lab.rig_home().exists());
}
