//! A change that a person or the runtime meant is no damage, and repair does not undo it.

use std::fs;

use rig_lab::{Damage, Lab, Role, Runtime, each_runtime, eventually, files_under};
use serde_json::json;

use crate::support::conversations::{
    assert_plainly_resumed, assert_resumed, assert_says, crash_and_restore, lab_after,
};
use crate::support::{A, TURNS};

each_runtime!(a_turn_that_the_user_cut_out_stays_out_with_as_is);

fn a_turn_that_the_user_cut_out_stays_out_with_as_is(runtime: Runtime) {
    let (lab, conversation_id) = lab_after(runtime, &TURNS);
    let transcript = lab.seat(A).transcript();
    lab.down();
    Damage::CutAtLine.apply(&transcript, TURNS[2]);
    let table = lab.rig(&["up"]).ok().stdout.split_whitespace().collect::<Vec<_>>().join(" ");
    assert!(table.contains("repaired") && table.contains("--as-is dev.a"), "{table}");

    lab.down();
    Damage::CutAtLine.apply(&transcript, TURNS[2]);
    let run = lab.json(&["up", "--as-is", A]).ok();
    run.expect_seat(A, "operator_recovered");
    let receipt = run.receipt(A);
    let loss = &receipt["loss"];
    assert_eq!((&loss["survivingMessages"], &loss["recordedMessages"]), (&json!(4), &json!(6)));
    assert_eq!(receipt["repairs"][0]["kind"], "taken_as_is", "{receipt:#}");
    assert!(lab.read(receipt["repairs"][0]["setAside"].as_str().unwrap()).contains(TURNS[2]));
    assert_eq!(lab.remembered_prompts(A), TURNS[..2]);

    crash_and_restore(&lab, &conversation_id);
    lab.crash();
    fs::remove_file(transcript).unwrap();
    assert_resumed(&lab.up(), A, &conversation_id);
    assert_eq!(lab.remembered_prompts(A), TURNS[..2]);
}

#[test]
fn the_loss_of_a_turn_that_was_cut_from_the_middle_counts_only_that_turn() {
    let (lab, _) = lab_after(Runtime::PI, &TURNS);
    let transcript = lab.seat(A).transcript();
    lab.down();
    let text = lab.read(&transcript);
    lab.write(
        &transcript,
        text.split_inclusive('\n').filter(|line| !line.contains(TURNS[1])).collect::<String>(),
    );
    assert_says(&lab.json(&["up", "--as-is", A]).ok(), "4 of 6 messages");
    assert_eq!(lab.remembered_prompts(A), [TURNS[0], TURNS[2]]);
}

/// A thread as Codex 0.110 wrote it, before its records had numbers.
fn write_older_thread(lab: &Lab, conversation_id: &str, prompts: &[&str]) {
    let time = "2026-03-01T10:00:00.000Z";
    let record = |kind, payload| {
        format!("{}\n", json!({"timestamp": time, "type": kind, "payload": payload}))
    };
    let mut text = record(
        "session_meta",
        json!({"id": conversation_id, "timestamp": time, "cwd": lab.project(), "originator": "codex_cli_rs",
               "cli_version": "0.110.0", "source": "cli", "model_provider": "stub"}),
    );
    for prompt in prompts {
        let reply = format!("so {prompt}");
        for (role, block, event, words) in [
            ("user", "input_text", "user_message", *prompt),
            ("assistant", "output_text", "agent_message", &reply),
        ] {
            let content = json!([{"type": block, "text": words}]);
            text += &record(
                "response_item",
                json!({"type": "message", "role": role, "content": content}),
            );
            text += &record("event_msg", json!({"type": event, "message": words}));
        }
    }
    let file =
        format!(".codex/sessions/2026/03/01/rollout-2026-03-01T10-00-00-{conversation_id}.jsonl");
    lab.write(lab.home().join(file), text);
}

#[test]
fn an_older_codex_thread_that_codex_migrates_has_each_turn_once() {
    let (lab, conversation_id) = (crate::lab(), "7d1c3f0a-52b4-4e0c-9a61-0c5e8b2f4d11");
    lab.team(Runtime::CODEX, &["a"]);
    write_older_thread(&lab, conversation_id, &TURNS[..2]);
    lab.json(&["up", "--resume", &format!("{A}={conversation_id}")]).ok().expect_seat(A, "resumed");
    lab.say(A, TURNS[2]);
    let transcript = lab.seat(A).transcript();
    lab.down();

    let before = lab.read(&transcript);
    lab.program("codex", &["migrate-rollouts", "--apply"]).run().ok();
    assert_ne!(lab.read(&transcript), before);
    assert_plainly_resumed(&lab.up(), A, conversation_id);
    assert_eq!(lab.remembered_prompts(A), TURNS);
    lab.crash();
    fs::remove_file(transcript).unwrap();
    assert_resumed(&lab.up(), A, conversation_id);
    assert_eq!(lab.remembered_prompts(A), TURNS);
}

#[test]
fn a_conversation_that_was_deleted_in_codex_comes_back_only_if_a_person_asks() {
    let (lab, conversation_id) = lab_after(Runtime::CODEX, &TURNS[..2]);
    let transcript = lab.seat(A).transcript();
    let pane = lab.pane(A);
    pane.submit("/delete");
    pane.wait_for("Delete this session?");
    pane.press(&["Down"]);
    pane.wait_for("› 2. Yes");
    pane.press(&["Enter"]);
    eventually("the file is gone", || !transcript.exists());
    lab.down();
    for _ in 0..2 {
        let run = lab.json(&["up"]).exits(1);
        run.expect_seat(A, "awaiting-decision");
        assert_says(&run, "deleted");
        assert!(!transcript.exists());
    }
    lab.json(&["up", "--resume", &format!("{A}={conversation_id}")]).ok();
    assert_eq!(lab.remembered_prompts(A), TURNS[..2]);
}

#[test]
fn a_vault_that_lacks_its_last_byte_gives_up_the_rest() {
    let (lab, conversation_id) = lab_after(Runtime::PI, &TURNS);
    let transcript = lab.seat(A).transcript();
    lab.crash();
    fs::remove_file(transcript).unwrap();
    let mut packs = files_under(&lab.rig_home().join("vault").join(conversation_id));
    packs.retain(|file| file.extension().is_some_and(|it| it == "pack"));
    let bytes = fs::read(&packs[0]).unwrap();
    fs::write(&packs[0], &bytes[..bytes.len() - 1]).unwrap();

    let run = lab.json(&["up"]).exits(1);
    run.expect_seat(A, "awaiting-decision/history_damaged");
    assert!(run.receipt(A)["loss"]["survivingMessages"].as_u64().unwrap() >= 4, "{run}");
    lab.json(&["up", "--accept-loss", A]).ok();
    assert_eq!(lab.probe(A).request.texts(Role::User)[..2], TURNS[..2]);
}
