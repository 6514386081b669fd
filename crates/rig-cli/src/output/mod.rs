//! All that `rig` prints goes through here, so that no text of a pane, a transcript or a spec can
//! reach a terminal as an escape sequence.

mod progress;
mod table;
mod tone;

use std::fmt::Display;
use std::io::{self, ErrorKind, Write};

use console::style;
use rig_model::printable;
use serde::Serialize;

pub(crate) use self::progress::LiveProgress;
pub(crate) use self::table::{Cell, Table};
pub(crate) use self::tone::{Tone, Toned};
use crate::failure::Failure;

/// A command's result, which is printed as JSON or shown to a person.
pub(crate) trait Show: Serialize {
    fn show(&self, page: &mut Page);

    /// Whether the command should exit with status 1.
    fn needs_a_person(&self) -> bool {
        false
    }
}

/// Output for a person. It ends with the next commands, whenever those were added.
#[derive(Default)]
pub(crate) struct Page {
    text: String,
    warnings: Vec<String>,
    next: Vec<(String, String)>,
}

impl Page {
    pub(crate) fn line(&mut self, text: impl Display) {
        self.cells([Cell::from(text.to_string())]);
    }

    /// One line of differently toned parts.
    pub(crate) fn cells(&mut self, cells: impl IntoIterator<Item = Cell>) {
        self.text.extend(cells.into_iter().map(|cell| cell.painted()));
        self.text.push('\n');
    }

    /// An empty line, unless there is one or nothing before it.
    pub(crate) fn gap(&mut self) {
        if !self.text.is_empty() && !self.text.ends_with("\n\n") {
            self.text.push('\n');
        }
    }

    pub(crate) fn table(&mut self, table: Table) {
        self.text += &table.render();
    }

    /// For stderr.
    pub(crate) fn warnings(&mut self, warnings: &[String]) {
        self.warnings.extend_from_slice(warnings);
    }

    pub(crate) fn next(&mut self, command: impl Into<String>, effect: impl Into<String>) {
        let step = (command.into(), effect.into());
        if !self.next.iter().any(|(command, _)| *command == step.0) {
            self.next.push(step);
        }
    }

    pub(crate) fn print(mut self) -> Result<(), Failure> {
        self.warnings.iter().for_each(|warning| warn(warning));
        let next = std::mem::take(&mut self.next);
        if !next.is_empty() {
            self.gap();
            self.cells([Cell::toned("Next:", Tone::Quiet)]);
        }
        // Not a table: a command that is wrapped cannot be pasted.
        let width = next
            .iter()
            .map(|(command, _)| console::measure_text_width(command))
            .filter(|&it| it < 60)
            .max();
        for (command, effect) in next {
            let command =
                console::pad_str(&command, width.unwrap_or(0), console::Alignment::Left, None)
                    .into_owned();
            self.cells([
                Cell::toned(format!("  {command}"), Tone::Strong),
                Cell::toned(format!("  # {effect}"), Tone::Quiet),
            ]);
        }
        print(&self.text)
    }
}

pub(crate) fn print_json(value: &impl Serialize) -> Result<(), Failure> {
    let text = serde_json::to_string_pretty(value).map_err(|error| {
        Failure::new(
            "output_failed",
            format!("cannot write JSON: {error}"),
            "Use paths that are UTF-8.",
        )
    })?;
    print(&(text + "\n"))
}

fn print(text: &str) -> Result<(), Failure> {
    written(io::stdout().lock().write_all(text.as_bytes()))
}

/// A reader that has closed the pipe has had all that it wants.
pub(crate) fn written(result: io::Result<()>) -> Result<(), Failure> {
    match result {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(Failure::new(
            "output_failed",
            format!("cannot write the output: {error}"),
            "Check where it is redirected to.",
        )),
        _ => Ok(()),
    }
}

pub(crate) fn warn(message: &str) {
    // There is nowhere left to report a failure to write to stderr.
    let _ = writeln!(
        io::stderr(),
        "{} {}",
        style("warning:").for_stderr().yellow().bold(),
        printable(message)
    );
}

pub(crate) fn complain(message: &str, hint: &str) {
    let (error, next) =
        (style("error:").for_stderr().red().bold(), style("hint:").for_stderr().cyan().bold());
    let _ = writeln!(io::stderr(), "{error} {}\n{next} {}", printable(message), printable(hint));
}

/// Such as `5m ago`.
pub(crate) fn ago(then: jiff::Timestamp) -> String {
    match jiff::Timestamp::now().duration_since(then).as_secs() {
        ..5 => "just now".to_owned(),
        seconds @ ..120 => format!("{seconds}s ago"),
        seconds @ ..7200 => format!("{}m ago", seconds / 60),
        seconds @ ..172_800 => format!("{}h ago", seconds / 3600),
        seconds => format!("{}d ago", seconds / 86_400),
    }
}
