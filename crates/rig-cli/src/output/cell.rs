//! A piece of text for a line or a table.

use comfy_table::{Attribute, Color};
use console::Style;
use rig_model::{Tone, printable};

use super::tone::Toned;

/// Text that is safe to print, with its tone.
pub(crate) struct Cell {
    text: String,
    pub(super) tone: Tone,
}

impl Cell {
    pub(crate) fn toned(text: impl ToString, tone: Tone) -> Self {
        Self { text: printable(&text.to_string()).into_owned(), tone }
    }

    pub(crate) fn plain(text: impl ToString) -> Self {
        Self::toned(text, Tone::Plain)
    }

    pub(crate) fn word(word: impl Toned) -> Self {
        Self::toned(&word, word.tone())
    }

    /// A dash where there is none.
    pub(crate) fn maybe(cell: Option<Self>) -> Self {
        cell.unwrap_or_else(|| Self::toned("-", Tone::Quiet))
    }

    pub(super) fn text(&self) -> &str {
        &self.text
    }

    pub(super) fn painted(&self) -> String {
        self.paint(&self.text)
    }

    /// A part of its text, in its tone.
    pub(super) fn paint(&self, part: &str) -> String {
        let style = match self.tone {
            Tone::Plain => Style::new(),
            Tone::Strong => Style::new().bold(),
            Tone::Quiet => Style::new().dim(),
            Tone::Good => Style::new().green(),
            Tone::Notable => Style::new().cyan(),
            Tone::Warning => Style::new().yellow(),
            Tone::Bad => Style::new().red(),
        };
        style.apply_to(part).to_string()
    }

    pub(super) fn to_comfy(&self) -> comfy_table::Cell {
        let cell = comfy_table::Cell::new(self.text.replace('\t', " "));
        match self.tone {
            Tone::Plain => cell,
            Tone::Strong => cell.add_attribute(Attribute::Bold),
            Tone::Quiet => cell.add_attribute(Attribute::Dim),
            Tone::Good => cell.fg(Color::DarkGreen),
            Tone::Notable => cell.fg(Color::DarkCyan),
            Tone::Warning => cell.fg(Color::DarkYellow),
            Tone::Bad => cell.fg(Color::DarkRed),
        }
    }
}

impl<T: Into<String>> From<T> for Cell {
    fn from(text: T) -> Self {
        Self::plain(text.into())
    }
}
