//! tmux and processes: `rig` touches what is its own, and nothing else.

mod agents;
mod copies;
mod machine;
mod names;
mod processes;
mod projects;
#[cfg(target_os = "linux")]
mod sandbox;
mod tmux;
mod tmux_versions;

use std::fs;

use rig_lab::{Lab, eventually};

/// A terminal seat that adds a line to `$RIG_NAME.launches` each time it starts.
const COUNTED: &str =
    r#"id: sh, runtime: terminal, command: 'echo >>"$RIG_NAME.launches"; exec sleep 3600'"#;

/// A running rig `team`, whose one seat is [`COUNTED`].
fn running_lab() -> Lab {
    let lab = crate::lab();
    lab.spec(&[COUNTED]);
    lab.up();
    assert_launches(&lab, "team", 1);
    lab
}

#[track_caller]
fn assert_launches(lab: &Lab, rig: &str, expected: usize) {
    let log = lab.project().join(format!("{rig}.launches"));
    let count = || fs::read_to_string(&log).unwrap_or_default().lines().count();
    eventually(&format!("{rig} has started {expected} times"), || count() >= expected);
    assert_eq!(count(), expected);
}
