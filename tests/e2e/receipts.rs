//! Receipts and packets.

use std::fs;
use std::path::Path;

use rig_lab::{Runtime, files_under};
use serde_json::json;

use crate::support::A;

const KEY: &str = "sk-ant-abcdefghijklmnopqrstuvwxyz012345";

#[test]
fn receipts_and_packets_hold_no_key_and_an_edit_to_them_is_detected() {
    let lab = crate::lab();
    lab.team(Runtime::CLAUDE_CODE, &["a"]);
    lab.up();
    lab.say(A, &format!("deploy commit 0123456789abcdef0123456789abcdef01234567 with {KEY}"));
    let (conversation_id, transcript) = (lab.seat(A).conversation_id(), lab.seat(A).transcript());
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
    assert_eq!(lab.json(&["receipt", "show", A]).ok().json()["resumeToken"], conversation_id);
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
    let vault = lab.rig_home().join("vault").join(&conversation_id);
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
