//! One adapter for each runtime: its argv, its signals, its dialogs and its transcript format.
//! Nothing outside this crate matches on a runtime's name.

mod adapter;
mod claude_code;
mod codex;
mod launch;
mod pi;
mod transcript;

pub use adapter::*;
pub use launch::*;
pub use transcript::*;

const RUNTIMES: &[&dyn Runtime] = &[];

pub fn all() -> &'static [&'static dyn Runtime] {
    RUNTIMES
}

pub fn named(name: &str) -> Option<&'static dyn Runtime> {
    RUNTIMES.iter().copied().find(|runtime| runtime.name() == name)
}
