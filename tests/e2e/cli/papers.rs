//! Receipts and packets, and mending a seat by hand.

use std::fs;
use std::path::Path;

use rig_lab::{Runtime, eventually, files_under};
use serde_json::json;

const A: &str = "dev.a";
const KEY: &str = "sk-ant-abcdefghijklmnopqrstuvwxyz012345";

#[test]
fn papers_hold_no_key_and_an_edit_to_them_is_detected() {
    let lab = crate::lab();
    lab.team(Runtime::ClaudeCode, &["a"]);
    lab.up();
    lab.say(A, &format!("deploy commit 0123456789abcdef0123456789abcdef01234567 with {KEY}"));
    let (token, transcript) = (lab.seat(A).token(), lab.seat(A).transcript());
    lab.down();
    let node = lab.up().expect_seat(A, "resumed");
    let (receipt, packet) =
        (node["receiptPath"].as_str().unwrap(), node["packetPath"].as_str().unwrap());

    let latest = lab.read(Path::new(packet).join("transcript-latest.md"));
    assert!(
        latest.contains("commit 0123456789abcdef0123456789abcdef01234567 with [REDACTED]"),
        "{latest}"
    );
    assert_eq!(lab.json(&["restore-packet", "validate", packet]).ok().json()["valid"], true);
    assert_eq!(
        lab.json(&["restore-packet", "read", packet]).ok().json()["source_session_id"],
        "dev-a@team"
    );
    assert_eq!(lab.json(&["receipt", "show", A]).ok().json()["resumeToken"], token);
    assert_eq!(lab.json(&["receipt", "list"]).ok().json()[0]["nodes"][0]["receiptPath"], receipt);
    for (target, source) in [
        ("of-seat", ["--source-session", A]),
        ("of-file", ["--source-jsonl", transcript.to_str().unwrap()]),
    ] {
        let write =
            [&["restore-packet", "write", "--full-transcript", "--target", target][..], &source]
                .concat();
        lab.json(&write).ok();
        assert!(lab.read(format!("{target}/transcript.md")).contains("deploy commit"));
        assert!(
            files_under(&lab.project().join(target))
                .iter()
                .all(|file| !lab.read(file).contains(KEY))
        );
        lab.json(&write).exits(2);
    }
    lab.down();

    let problems = |code| {
        lab.json(&["receipt", "verify", A]).exits(code).json()["receipts"][0]["problems"].clone()
    };
    assert_eq!(problems(0), json!([]));
    for (file, problem) in [
        (receipt.to_owned(), "receipt.json: edited"),
        (format!("{packet}/touched-files.md"), "packet/touched-files.md: edited"),
    ] {
        let original = lab.read(&file);
        lab.write(&file, format!("{original} "));
        assert_eq!(problems(1), json!([problem]));
        lab.write(&file, original);
    }
    let vault = lab.rig_home().join("vault").join(&token);
    files_under(&vault)
        .iter()
        .for_each(|file| fs::write(file, &fs::read(file).unwrap()[..20]).unwrap());
    assert!(problems(1).to_string().contains("vault"));

    lab.spec(&["id: sh, runtime: terminal"]);
    lab.json(&["remove", A]).ok();
    lab.json(&["down", "--delete"]).ok();
    assert!(!vault.exists() && !Path::new(receipt).exists() && transcript.exists());
    assert_eq!(lab.json(&["ps"]).ok().json(), json!([]));
}

#[test]
fn a_failed_seat_can_be_mended_in_a_shell_and_reconciled() {
    let lab = crate::lab();
    lab.spec(&["id: a, runtime: claude-code, env: {FLAVOUR: quince}"]);
    lab.up();
    lab.say(A, "the first turn");
    lab.down();
    lab.stand_in("claude", "exit 7");
    lab.json(&["up"]).exits(1).expect_seat(A, "failed/runtime_exited");
    lab.reinstall("claude");

    lab.json(&["attach", A, "--shell"]).ok();
    let pane = lab.pane(A);
    pane.submit("echo \"$FLAVOUR in ${PWD##*/}\"");
    pane.wait_for(&format!("quince in {}", lab.project().file_name().unwrap().display()));
    assert_eq!(lab.json(&["reconcile", A]).exits(1).json()["reason"], "fg_process_not_runtime");

    pane.submit(lab.seat(A).text("resumeCommand"));
    lab.wait_state(A, "idle");
    assert_eq!(lab.json(&["reconcile", A]).ok().json()["status"], "operator_recovered");
    let shown = lab.json(&["receipt", "show", A]).ok().json();
    assert_eq!(
        (&shown["outcome"], &shown["reconciliations"][1]["upgraded"]),
        (&json!("failed"), &json!(true))
    );
    lab.say(A, "a turn in the shell's runtime");
    lab.crash();
    lab.up().expect_seat(A, "resumed");
    assert_eq!(lab.truth(A), ["the first turn", "a turn in the shell's runtime"]);

    // A shell in the place of a seat that had resumed is not that seat, still running.
    lab.crash();
    lab.json(&["attach", A, "--shell"]).ok();
    lab.json(&["up"]).exits(1).expect_seat(A, "attention_required/unverified");
}

#[test]
fn a_transcript_cut_between_its_check_and_its_loading_is_not_resumed() {
    let lab = crate::lab();
    lab.team(Runtime::ClaudeCode, &["a"]);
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
    assert_eq!(lab.truth(A), ["the first turn", "the second turn"]);
}

#[test]
fn a_repair_shell_does_not_pass_for_a_terminals_command() {
    let lab = crate::lab();
    lab.spec(&["id: a, runtime: terminal, command: exit 3"]);
    lab.json(&["up"]).exits(1);
    lab.json(&["attach", A, "--shell"]).ok();
    assert_eq!(lab.json(&["reconcile", A]).exits(1).json()["reason"], "fg_process_not_runtime");
    assert!(lab.json(&["up"]).exits(1).json()["warnings"].to_string().contains("a shell is open"));
}

#[test]
fn a_runtime_that_shows_nothing_is_unverified_and_left_alone() {
    let lab = crate::lab();
    lab.team(Runtime::Codex, &["a"]);
    lab.stand_in("codex", "echo 'A screen from the future'; exec sleep 3600");
    lab.json(&["up", "--timeout", "1"]).exits(1).expect_seat(A, "attention_required/unverified");
    eventually("its screen shows", || lab.rig(&["capture", A]).stdout.contains("from the future"));
    assert_eq!(lab.json(&["up"]).exits(1).node(A)["action"], "kept");

    // It may have been worked in, so it does not pass for unused, however often it is asked.
    lab.down();
    for _ in 0..2 {
        lab.json(&["up"]).exits(1).expect_seat(A, "awaiting-decision/occupant_ambiguous");
    }
}
