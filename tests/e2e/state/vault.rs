//! What recording a conversation costs.

use std::fs;

use rig_lab::{Runtime, files_under};
use serde_json::Value;

use crate::support::A;

#[test]
fn a_turn_only_adds_to_the_vault_and_ps_warns_when_the_file_is_gone() {
    let lab = crate::lab();
    lab.team(Runtime::CODEX, &["a"]);
    lab.up();
    lab.say(A, "the first turn");
    let packs = || {
        files_under(&lab.rig_home().join("vault"))
            .iter()
            .flat_map(|it| fs::read(it).unwrap())
            .collect::<Vec<_>>()
    };
    let before = packs();
    lab.say(A, "the second turn");
    assert!(packs().starts_with(&before) && packs().len() < before.len() * 2);

    assert_eq!(lab.seat(A)["warnings"], Value::Array(Vec::new()));
    fs::remove_file(lab.seat(A).transcript()).unwrap();
    lab.seat_when(A, "warns", |row| row["warnings"].to_string().contains("not reaching disk"));
}
