//! A dialog at launch is named, and left for a person to answer.

use std::fs;

use rig_lab::{Lab, Run, Runtime, each_runtime};
use serde_json::json;

use crate::support::conversations::{assert_plainly_resumed, lab_after, launch_and_say};
use crate::support::{A, TURNS};

each_runtime!(trust_is_given_by_hand_or_by_flag, a_picker_is_left_open);

fn trust_is_given_by_hand_or_by_flag(runtime: Runtime) {
    let (lab, conversation_id) = lab_after(runtime, &TURNS[..1]);
    let answer_by_hand = || {
        withdraw_trust(&lab, runtime);
        assert_left_open(&lab, &lab.json(&["up"]), "trust_dialog", "Trust");
        lab.give_trust(A, &lab.pane(A));
        lab.wait_state(A, "idle");
    };

    answer_by_hand();
    let verdict = lab.json(&["reconcile", A]).ok().json();
    assert_eq!(
        (&verdict["upgraded"], &verdict["status"]),
        (&json!(true), &json!("operator_recovered"))
    );
    assert_eq!(lab.seat(A)["restoreOutcome"], "operator_recovered");
    assert_eq!(lab.remembered_prompts(A), TURNS[..1]);

    withdraw_trust(&lab, runtime);
    assert_plainly_resumed(&lab.json(&["up", "--trust"]).ok(), A, &conversation_id);

    // That consent is remembered for the rig, so the last case needs a rig that never had it.
    lab.json(&["down", "--delete"]).ok();
    lab.trust(&[&lab.project()]);
    if let Some(file) = runtime.files.needs_trust {
        fs::remove_dir_all(lab.project().join(file).parent().unwrap()).unwrap();
    }
    launch_and_say(&lab, &TURNS[..1]);
    answer_by_hand();
    lab.start_new_conversation(A);
    assert_not_reconciled(&lab, "resume_token_not_used");
}

fn withdraw_trust(lab: &Lab, runtime: Runtime) {
    lab.down();
    lab.trust(&[]);
    if let Some(file) = runtime.files.needs_trust {
        lab.write(file, "{}");
    }
    if let Some(file) = runtime.files.trust_answers {
        let _ = fs::remove_file(lab.home().join(file));
    }
}

fn a_picker_is_left_open(runtime: Runtime) {
    let (lab, _) = lab_after(runtime, &TURNS[..1]);
    lab.down();

    replace_arguments(&lab, runtime, runtime.picker_arguments);
    assert_left_open(&lab, &lab.json(&["up"]), "picker_dialog", "Resume");
}

#[test]
fn claude_code_asking_about_a_key_is_left_open() {
    let (lab, _) = lab_after(Runtime::CLAUDE_CODE, &TURNS[..1]);
    lab.down();
    let run = lab.json(&["up", "--env", "ANTHROPIC_API_KEY=sk-ant-made-up-00000000000000000000"]);
    assert_left_open(&lab, &run, "login_dialog", "Detected a custom API key");
}

#[test]
fn codex_asking_to_update_or_log_in_is_left_open() {
    let (lab, _) = lab_after(Runtime::CODEX, &TURNS[..1]);
    let config = lab.home().join(".codex/config.toml");
    lab.down();
    let newer = json!({"latest_version": "9.0.0", "last_checked_at": "2999-01-01T00:00:00Z"});
    lab.write(config.with_file_name("version.json"), newer.to_string());
    // `rig` switches the question off, so only a wrapper can bring it up. A yes would run npm.
    replace_arguments(&lab, Runtime::CODEX, "\"$@\" -c check_for_update_on_startup=true");
    lab.stand_in("npm", "exit 1");
    assert_left_open(&lab, &lab.json(&["up"]), "update_dialog", "Update available");

    lab.down();
    lab.reinstall("codex");
    lab.write(&config, lab.read(&config).replace("model_provider = \"stub\"\n", ""));
    assert_left_open(&lab, &lab.json(&["up"]), "login_dialog", "Sign in with ChatGPT");
}

/// Starts the real program with other arguments whenever it is started in a pane.
fn replace_arguments(lab: &Lab, runtime: Runtime, arguments: &str) {
    lab.stand_in(
        runtime.program,
        &format!("[ -t 0 ] && set -- {arguments}\nexec \"$real\" \"$@\""),
    );
}

#[track_caller]
fn assert_left_open(lab: &Lab, run: &Run, dialog: &str, shown: &str) {
    run.clone().exits(1).expect_seat(A, &format!("attention_required/{dialog}"));
    assert_not_reconciled(lab, "pane_not_usable");
    lab.wait_state(A, "needs_input");
    let screen = lab.pane(A).screen();
    assert!(screen.contains(shown), "the dialog is gone:\n{screen}");
}

#[track_caller]
fn assert_not_reconciled(lab: &Lab, reason: &str) {
    let verdict = lab.json(&["reconcile", A]).exits(1).json();
    assert_eq!(
        (&verdict["upgraded"], &verdict["reason"]),
        (&json!(false), &json!(reason)),
        "{verdict:#}"
    );
    assert_eq!(lab.seat(A)["restoreOutcome"], "attention_required");
}
