//! Every hint leads somewhere. Each test provokes a refusal or an outcome that needs a person, does
//! what is printed, and shows that the obstacle is gone. A new error code or reason fails here until
//! it has a case.

mod codes;
mod mail;
mod outcomes;
mod refusal;
mod refusals;
mod runtimes;

use rig_lab::{Lab, Run};

use crate::support::scripted::ScriptedTeam;

/// Two scripted agents and a terminal, not yet launched.
fn new_team() -> ScriptedTeam {
    let lab = crate::lab();
    let project = lab.project();
    ScriptedTeam::new(lab, &project)
}

/// Runs a line as a person would type it.
#[track_caller]
fn sh(lab: &Lab, line: &str) -> Run {
    lab.program("sh", &["-c", line]).run()
}

/// What a text has between backticks.
fn quoted(text: &str) -> impl Iterator<Item = &str> {
    text.split('`').skip(1).step_by(2)
}

/// The commands under `Next:`, without their comments.
fn next_commands(run: &Run) -> Vec<String> {
    let lines = run.stdout.lines().skip_while(|line| *line != "Next:").map(str::trim);
    let commands = lines.filter(|line| line.starts_with("rig "));
    commands.map(|line| line.split(" # ").next().unwrap().trim().to_owned()).collect()
}

/// The first command under `Next:` that holds these words.
#[track_caller]
fn next_with(run: &Run, words: &str) -> String {
    let found = next_commands(run).into_iter().find(|command| command.contains(words));
    found.unwrap_or_else(|| panic!("no next command has {words:?}\n{run}"))
}
