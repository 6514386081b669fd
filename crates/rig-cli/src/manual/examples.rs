//! Holds every command's help to examples that work.

use clap::{Command, CommandFactory, Parser};

use super::every_command;
use crate::commands::Cli;

/// The arguments of each call of `rig` in a line of shell. Two spaces start its description.
fn calls(example: &str) -> Vec<Vec<String>> {
    let line = example.trim().split("  ").next().unwrap();
    let line = line.strip_prefix("eval \"$(").map_or(line, |it| it.trim_end_matches(")\""));
    let words = shlex::split(line).unwrap_or_else(|| panic!("a quote is left open in `{line}`"));
    let commands =
        words.split(|word| ["|", "&&", "||", ";", "<", ">", "&"].contains(&word.as_str()));
    let is_variable = |word: &&String| word.contains('=');
    let commands = commands.map(|words| words.iter().skip_while(is_variable).cloned().collect());
    commands.filter(|words: &Vec<_>| words.first().is_some_and(|it| it == "rig")).collect()
}

fn faults(command: &Command) -> Vec<String> {
    let name = command.get_bin_name().unwrap_or("rig");
    let help = command.get_after_help().map(ToString::to_string).unwrap_or_default();
    let examples = help.lines().skip_while(|line| *line != "Examples:").skip(1);
    let calls: Vec<_> = examples.take_while(|line| !line.is_empty()).flat_map(calls).collect();
    let mut faults = Vec::new();
    if !calls.iter().any(|words| words.join(" ").starts_with(name)) {
        faults.push(format!("`{name}` has no example of itself"));
    }
    for words in calls {
        let error = Cli::try_parse_from(&words).err().filter(clap::Error::use_stderr);
        faults.extend(error.map(|error| format!("`{}` does not parse: {error}", words.join(" "))));
    }
    let unexplained =
        command.get_arguments().filter(|it| !it.is_hide_set() && it.get_help().is_none());
    faults.extend(unexplained.map(|argument| format!("`{name}` does not explain {argument}")));
    faults
}

#[test]
fn every_command_explains_its_arguments_and_has_examples_that_parse() {
    let faults: Vec<_> = every_command(Cli::command()).iter().flat_map(faults).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
