//! One adapter for each runtime: its argv, its signals, its dialogs and its transcript format.
//! Nothing outside this crate matches on a runtime's name.

mod adapter;
mod args;
mod builder;
mod claude_code;
mod codex;
mod files;
mod hook;
mod installed;
mod launch;
mod pane;
mod pi;
mod rehearsal;
mod repository;
mod resources;
mod resumed;
mod screen;
mod sending;
mod terminal;
mod transcript;

pub use adapter::*;
pub use installed::Login;
pub use launch::*;
pub use rehearsal::{Rehearsal, RehearsalRequest};
pub use sending::Sending;
pub use transcript::*;

const RUNTIMES: &[&dyn Runtime] =
    &[&claude_code::ClaudeCode, &codex::Codex, &pi::Pi, &terminal::Terminal];

pub fn all() -> &'static [&'static dyn Runtime] {
    RUNTIMES
}

pub fn named(name: &str) -> Option<&'static dyn Runtime> {
    RUNTIMES.iter().copied().find(|runtime| runtime.name() == name)
}
