//! How `rig` behaves in a terminal and a shell.

mod completions;
mod escapes;
mod man_pages;
mod streams;

use rig_lab::Run;

/// Asserts that a run printed `shows`, and no character that a terminal would act on.
#[track_caller]
fn assert_harmless(run: &Run, shows: &str) {
    let printed = format!("{}{}", run.stdout, run.stderr);
    assert!(printed.contains(shows), "{shows:?} is not in {printed:?}");
    let steers = |c: char| (c.is_control() && !matches!(c, '\n' | '\t')) || c == '\u{202e}';
    assert!(!printed.contains(steers), "{printed:?}");
}
