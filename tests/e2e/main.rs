//! Drives the built binary, real tmux and the real agent CLIs.

// Helpers of tests may fail as bluntly as the tests themselves.
#![allow(clippy::unwrap_used)]

mod cli;
mod daemon;
mod dashboard;
mod everyday;
mod faults;
mod host;
mod keeping;
mod mail;
mod restore;
mod teams;
mod vault;
mod work;

/// A scratch world around the binary under test.
fn lab() -> rig_lab::Lab {
    rig_lab::Lab::new(env!("CARGO_BIN_EXE_rig"))
}
