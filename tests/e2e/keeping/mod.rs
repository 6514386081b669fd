//! Forecasting, rehearsing and moving a restore, and looking after the state.

mod forecast;
mod moving;
mod state;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use rig_lab::{Lab, Runtime, files_under};
use serde_json::{Value, json};

const A: &str = "dev.a";
const TULIP: &str = "first comes the tulip";
const HERON: &str = "second comes the heron";
const TERMINAL: &str = "id: sh, runtime: terminal, command: sleep 3600";

/// A running rig whose seat [`A`] has had one turn, and that seat's token.
fn lab_after_a_turn() -> (Lab, String) {
    let lab = crate::lab();
    lab.team(Runtime::ClaudeCode, &["a"]);
    lab.up();
    lab.say(A, TULIP);
    let token = lab.seat(A).token();
    (lab, token)
}

/// Every file's bytes, but for SQLite's scratch files, which any reader makes.
fn contents(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let mut files = files_under(folder);
    files.retain(|file| file.extension().is_none_or(|it| it != "db-shm" && it != "db-wal"));
    files.into_iter().map(|file| (file.clone(), std::fs::read(file).unwrap_or_default())).collect()
}

fn files_holding(folder: &Path, text: &str) -> Vec<PathBuf> {
    let holds =
        |file: &PathBuf| String::from_utf8_lossy(&std::fs::read(file).unwrap()).contains(text);
    files_under(folder).into_iter().filter(holds).collect()
}

/// One key of each item of a list.
fn column(list: &Value, key: &str) -> Vec<Value> {
    list.as_array().unwrap().iter().map(|item| item[key].clone()).collect()
}
