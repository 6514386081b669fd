//! Tables that fit the terminal, and are plain in a pipe.

use comfy_table::{Attribute, Color, ColumnConstraint, ContentArrangement, presets};
use console::Style;
use rig_model::printable;

use super::{Tone, Toned};

/// The last column wraps, but is never squeezed below this.
const NARROWEST_LAST_COLUMN: u16 = 24;

/// Text that is safe to print, with its tone.
pub(crate) struct Cell {
    text: String,
    tone: Tone,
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

    pub(super) fn painted(&self) -> String {
        let style = match self.tone {
            Tone::Plain => Style::new(),
            Tone::Strong => Style::new().bold(),
            Tone::Quiet => Style::new().dim(),
            Tone::Good => Style::new().green(),
            Tone::Notable => Style::new().cyan(),
            Tone::Warning => Style::new().yellow(),
            Tone::Bad => Style::new().red(),
        };
        style.apply_to(&self.text).to_string()
    }

    fn into_comfy(self) -> comfy_table::Cell {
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

pub(crate) struct Table(comfy_table::Table);

impl Table {
    pub(crate) fn new<const N: usize>(headings: [&str; N]) -> Self {
        let mut table = comfy_table::Table::new();
        table.load_style(presets::NOTHING).set_content_arrangement(ContentArrangement::Dynamic);
        table.set_header(headings.map(|heading| Cell::toned(heading, Tone::Quiet).into_comfy()));
        Self(table)
    }

    pub(crate) fn row(&mut self, cells: impl IntoIterator<Item = Cell>) {
        self.0.add_row(cells.into_iter().map(Cell::into_comfy));
    }

    pub(super) fn render(self) -> String {
        let Self(mut table) = self;
        let width = table.width();
        table.style_text_only();
        if !console::colors_enabled() {
            table.force_no_tty();
        }
        let widths = table.column_max_content_widths();
        let leading = widths.len().saturating_sub(1);
        let needed = widths[..leading]
            .iter()
            .fold(NARROWEST_LAST_COLUMN, |sum, width| sum.saturating_add(width + 2));
        if let Some(width) = width.filter(|&width| width > 0) {
            table.set_width(width);
        } else {
            table.set_content_arrangement(ContentArrangement::Disabled);
        }
        for (index, column) in table.column_iter_mut().enumerate() {
            column.set_padding((0, if index < leading { 2 } else { 0 }));
            // Names and words stay whole wherever there is room for that.
            if index < leading && width.is_some_and(|width| needed <= width) {
                column.set_constraint(ColumnConstraint::ContentWidth);
            }
        }
        table.trim_fmt() + "\n"
    }
}
