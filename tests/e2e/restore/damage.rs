//! A damaged transcript is put back from the vault, or else is never called `resumed`.

use std::fs;
use std::path::Path;

use rig_lab::{Damage, Lab, Role, Runtime, each_runtime, files_under};
use serde_json::json;

use crate::support::conversations::{
    assert_resumed, crash_and_restore, lab_after, launch_and_say, say_all,
};
use crate::support::{A, B, TURNS};

each_runtime!(
    every_damage_is_repaired,
    with_the_vault_damaged_too_a_person_decides,
    an_accepted_gap_costs_only_what_fell_into_it,
    a_transcript_deleted_under_its_agent_is_joined_up_again,
);

fn every_damage_is_repaired(runtime: Runtime) {
    let (lab, conversation_id) = lab_after(runtime, &TURNS);
    for damage in Damage::ALL {
        eprintln!("{damage:?}");
        let transcript = lab.seat(A).transcript();
        lab.crash();
        damage.apply(&transcript, TURNS[1]);
        assert_repaired(&lab, &conversation_id, &TURNS);
    }
    lab.crash();
    fs::remove_dir_all(lab.home().join(runtime.files.transcripts)).unwrap();
    assert_repaired(&lab, &conversation_id, &TURNS);
    crash_and_restore(&lab, &conversation_id);
}

/// Pi starts blank under the same id when its file is missing, which only check 1 can catch.
fn with_the_vault_damaged_too_a_person_decides(runtime: Runtime) {
    let lab = crate::lab();
    lab.team(runtime, &["a", "b"]);
    let (token_a, token_b) = (launch_and_say(&lab, &TURNS), say_all(&lab, B, &["b had a secret"]));
    let (transcript_a, transcript_b) = (lab.seat(A).transcript(), lab.seat(B).transcript());
    lab.crash();
    let vaults = lab.rig_home().join("vault");
    scramble_files(&vaults.join(&token_a));
    fs::remove_dir_all(vaults.join(&token_b)).unwrap();
    fs::remove_file(transcript_b).unwrap();

    let intact = fs::read(&transcript_a).unwrap();
    for damage in Damage::ALL {
        eprintln!("{damage:?}");
        fs::write(&transcript_a, &intact).unwrap();
        damage.apply(&transcript_a, TURNS[1]);
        let run = lab.json(&["up"]).exits(1);
        let reason = run.expect_seat(A, "awaiting-decision")["reason"].take();
        assert!(reason == "history_damaged" || reason == "history_missing", "{run}");
        run.expect_seat(B, "awaiting-decision/history_missing");
        assert_eq!(run.json()["rigResult"], "failed");
        assert_eq!(run.receipt(A)["checks"]["history"]["result"], "failed");
        assert!(lab.seats().iter().all(|row| row["pid"].is_null()));
    }

    fs::write(&transcript_a, &intact).unwrap();
    Damage::CutAtLine.apply(&transcript_a, TURNS[2]);
    let told = lab.rig(&["up"]).exits(1).to_string();
    for words in ["4 of 6 messages", "--accept-loss", "--fresh"] {
        assert!(told.contains(words), "no {words:?} in\n{told}");
    }

    let run = lab.json(&["up", "--accept-loss", A, "--fresh", B]).ok();
    assert_eq!(run.expect_seat(A, "operator_recovered")["resumeToken"], json!(token_a));
    assert!(!run.receipt(A)["loss"].is_null());
    assert_ne!(run.expect_seat(B, "fresh/requested")["resumeToken"], json!(token_b));
    assert_eq!(run.json()["rigResult"], "partially_restored");
    assert_eq!(lab.remembered_prompts(A), TURNS[..2]);
    let sent = lab.probe(B);
    assert_eq!(sent.request.texts(Role::User).len(), 1);
    assert!(sent.request.context.contains(run.node(B)["packetPath"].as_str().unwrap()));

    // A loss that was accepted is not reported again.
    lab.crash();
    assert_resumed(&lab.up(), A, &token_a);
}

fn an_accepted_gap_costs_only_what_fell_into_it(runtime: Runtime) {
    let (lab, conversation_id) = lab_after(runtime, &TURNS);
    let transcript = lab.seat(A).transcript();
    lab.crash();
    fs::remove_dir_all(lab.rig_home().join("vault")).unwrap();
    Damage::LineCorrupt.apply(&transcript, TURNS[1]);
    // Claude Code bridges a gap by itself, but only between records a few seconds apart.
    let text = lab.read(&transcript);
    let (before, after) = text.split_once('\0').unwrap();
    let aged = before.replace(r#""timestamp":"202"#, r#""timestamp":"201"#);
    lab.write(&transcript, format!("{aged}\0{after}"));

    let asked = lab.json(&["up"]).exits(1).expect_seat(A, "awaiting-decision/history_damaged");
    assert!(asked["detail"].as_str().unwrap().contains("4 of 6"), "{asked}");
    lab.json(&["up", "--accept-loss", A]).ok().expect_seat(A, "operator_recovered");
    assert_eq!(lab.remembered_prompts(A), [TURNS[0], TURNS[2]]);
    lab.crash();
    assert_resumed(&lab.up(), A, &conversation_id);
    assert_eq!(lab.remembered_prompts(A), [TURNS[0], TURNS[2]]);
}

fn a_transcript_deleted_under_its_agent_is_joined_up_again(runtime: Runtime) {
    let (lab, conversation_id) = lab_after(runtime, &TURNS[..2]);
    fs::remove_file(lab.seat(A).transcript()).unwrap();
    lab.say(A, TURNS[2]);
    lab.crash();
    assert_repaired(&lab, &conversation_id, &TURNS);
}

#[track_caller]
fn assert_repaired(lab: &Lab, conversation_id: &str, turns: &[&str]) {
    let run = lab.up();
    assert_resumed(&run, A, conversation_id);
    assert_ne!(run.receipt(A)["repairs"], json!([]), "the receipt names no repair\n{run}");
    assert!(run.node(A)["detail"].as_str().is_some_and(|detail| !detail.is_empty()), "{run}");
    assert_eq!(lab.remembered_prompts(A), turns);
}

/// Flips bits all through each file, and keeps its length.
fn scramble_files(folder: &Path) {
    let files = files_under(folder);
    assert!(!files.is_empty(), "nothing is in {}", folder.display());
    for file in files {
        let mut bytes = fs::read(&file).unwrap();
        bytes.iter_mut().skip(7).step_by(16).for_each(|byte| *byte ^= 0x55);
        fs::write(file, bytes).unwrap();
    }
}
