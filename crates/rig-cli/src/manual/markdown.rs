//! Keeps `docs/commands.md` equal to what `--help` says.

use clap::{Arg, Command, CommandFactory};

use super::{built, grouped, summary, with_descendants};
use crate::commands::Cli;
use crate::schemas::assert_generated;

const OPENING: &str = "\
# Commands

<!-- Generated from the program's own help: `UPDATE_GENERATED=1 cargo test -p rig-cli --bin rig`. -->

| Exit status | Means |
|---|---|
| 0 | Done, and nobody is needed |
| 1 | Done, and a person is needed |
| 2 | Refused or broken. The error names the cause and the next step |

Every command takes `--json`, whose output has a schema in [schemas/](../schemas), and `--verbose`, which traces to
stderr. With `--json`, a refusal is `{\"error\": {\"code\", \"message\", \"hint\"}}`. Output is plain in a pipe, and has no
colour when `NO_COLOR` is set.

A `SEAT` is `pod.member`, or just `member` where only one seat fits. Add `@rig` for a seat of another rig. The
`pod-member@rig` of JSON works too.

A command that names no rig means that of its project, which is found as git finds a repository:

| Typed in | The project is |
|---|---|
| A seat's worktree | That seat's rig, unless you go down from the seat's folder to another `rig.yaml` |
| A folder with a `rig.yaml`, or one below it | That of the nearest `rig.yaml`. A nearer spec of another name wins if a rig was started from it. A spec above your git repository counts only if its rig has a seat in that repository. Another user's spec counts only once it was started |
| Any other folder | None. A seat's name then has to fit one seat of all rigs |

`--rig`, the calling seat's own rig and `RIG_NAME` all win over the project when a seat is looked up. `ps`, `tui`, `events`,
`start`, `restore-check` and `receipt list` cover every rig. `rig down --delete` needs the rig's name, except in the folder
of its `rig.yaml`. Where a project has several rigs, `inbox` and `queue list` cover them all.
";

/// Prose, in which `<` and `|` would be read as markup.
fn escaped(text: impl ToString) -> String {
    let text = text.to_string().replace('|', "\\|").replace('\n', " ");
    let parts = text.split('`').enumerate();
    let outside_code =
        |(index, part): (usize, &str)| part.replace('<', if index % 2 == 0 { "&lt;" } else { "<" });
    parts.map(outside_code).collect::<Vec<_>>().join("`")
}

fn row(argument: &Arg) -> String {
    let mut meaning = argument.get_help().map(ToString::to_string).unwrap_or_default();
    if argument.get_action().takes_values() {
        let values = argument.get_possible_values();
        if !values.is_empty() {
            let names: Vec<_> = values.iter().map(|it| format!("`{}`", it.get_name())).collect();
            meaning += &format!(": {}", names.join(", "));
        }
        for default in argument.get_default_values() {
            meaning += &format!(" [default: {}]", default.display());
        }
    }
    format!("| {} | {} |\n", escaped(format!("`{argument}`")), escaped(meaning))
}

fn section(mut command: Command) -> String {
    let name = command.get_bin_name().unwrap().to_owned();
    let usage =
        command.render_usage().to_string().replace("Usage: ", "").replace("\n       ", "\n");
    let about = command.get_long_about().or(command.get_about()).map(escaped).unwrap_or_default();
    let mut text = format!("\n### {name}\n\n{}.\n\n", about.trim_end_matches('.'));
    text += &format!("```text\n{usage}\n```\n");
    let is_own = |it: &&Arg| !it.is_global_set() && !it.is_hide_set() && it.get_id() != "help";
    let rows: String = command.get_arguments().filter(is_own).map(row).collect();
    if !rows.is_empty() {
        text += &format!("\n| Argument | Meaning |\n|---|---|\n{rows}");
    }
    text.extend(command.get_after_help().map(|examples| format!("\n```text\n{examples}\n```\n")));
    text
}

#[test]
fn the_page_of_commands_is_current() {
    let top = built(Cli::command());
    let mut page = OPENING.to_owned();
    for (title, commands) in grouped(&top) {
        page += &format!("\n| {title} | |\n|---|---|\n");
        for command in commands {
            let (name, summary) = (command.get_name(), escaped(summary(command)));
            page += &format!("| [`{name}`](#rig-{name}) | {summary} |\n");
        }
    }
    for (title, commands) in grouped(&top) {
        page += &format!("\n## {title}\n");
        page.extend(commands.into_iter().flat_map(with_descendants).map(section));
    }
    assert_generated("docs/commands.md", &page);
}
