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

use std::sync::{Arc, Once};

use signal_hook::consts::SIGINT;

/// A scratch world around the binary under test.
fn lab() -> rig_lab::Lab {
    // A background job ignores SIGINT, and its children would too. A handler is not inherited.
    static HEED_CTRL_C: Once = Once::new();
    HEED_CTRL_C.call_once(|| {
        signal_hook::flag::register_conditional_default(SIGINT, Arc::new(true.into())).unwrap();
    });
    rig_lab::Lab::new(env!("CARGO_BIN_EXE_rig"))
}
