//! Tables that fit the terminal, and are plain in a pipe.

use comfy_table::{ColumnConstraint, ContentArrangement, presets};
use console::measure_text_width;

use super::Tone;
use super::cell::Cell;
use super::wrap::wrapped;

/// With less room than this to wrap in, the last column goes under its row.
const NARROWEST_LAST_COLUMN: usize = 32;
const GAP: u16 = 2;

/// The headings, then the rows. Only the last column should hold long text.
pub(crate) struct Table(Vec<Vec<Cell>>);

impl Table {
    pub(crate) fn new<const N: usize>(headings: [&str; N]) -> Self {
        Self(vec![headings.map(|heading| Cell::toned(heading, Tone::Quiet)).into()])
    }

    pub(crate) fn row(&mut self, cells: impl IntoIterator<Item = Cell>) {
        self.0.push(cells.into_iter().collect());
    }

    /// Names and words stay whole wherever there is room for that.
    pub(super) fn render(self, width: Option<usize>) -> String {
        let last = self.0[0].len().saturating_sub(1);
        let Some(width) = width else { return self.columns(last + 1, None).trim_fmt() + "\n" };
        let leading: usize = (0..last).map(|it| self.width_of(it) + usize::from(GAP)).sum();
        let mut table = self.columns(last + 1, Some(width));
        if leading + self.width_of(last).min(NARROWEST_LAST_COLUMN) <= width {
            for column in table.column_iter_mut().take(last) {
                column.set_constraint(ColumnConstraint::ContentWidth);
            }
        } else if let Some(folded) = self.folded(last, width) {
            return folded;
        }
        table.trim_fmt() + "\n"
    }

    fn width_of(&self, column: usize) -> usize {
        let lines =
            self.0.iter().filter_map(|row| row.get(column)).flat_map(|it| it.text().lines());
        lines.map(measure_text_width).max().unwrap_or(0)
    }

    /// With the last cell of each row on lines of its own, if the others then take one line.
    fn folded(&self, last: usize, width: usize) -> Option<String> {
        let leading = self.columns(last, Some(width)).trim_fmt();
        if last == 0 || leading.lines().count() != self.0.len() {
            return None;
        }
        let mut text = String::new();
        for (index, (line, row)) in leading.lines().zip(&self.0).enumerate() {
            text += &format!("{line}\n");
            let Some(cell) = row.get(last).filter(|_| index > 0) else { continue };
            for line in cell.text().lines() {
                let line = Cell::toned(format!("  {line}"), cell.tone);
                text += &(wrapped(&[line], Some(width)) + "\n");
            }
        }
        Some(text)
    }

    /// The first `count` columns.
    fn columns(&self, count: usize, width: Option<usize>) -> comfy_table::Table {
        let mut table = comfy_table::Table::new();
        table.load_style(presets::NOTHING).style_text_only();
        table.add_rows(self.0.iter().map(|row| row.iter().take(count).map(Cell::to_comfy)));
        if !console::colors_enabled() {
            table.force_no_tty();
        }
        if let Some(width) = width {
            table.set_content_arrangement(ContentArrangement::Dynamic);
            table.set_width(u16::try_from(width).unwrap_or(u16::MAX));
        }
        for (index, column) in table.column_iter_mut().enumerate() {
            column.set_padding((0, if index + 1 < count { GAP } else { 0 }));
        }
        table
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(width: Option<usize>) -> String {
        let mut table = Table::new(["SEAT", "OUTCOME", "DETAIL"]);
        let detail = "the transcript ends before the last turn that was recorded";
        table.row(["dev.impl", "awaiting-decision", detail].map(Cell::plain));
        table.row(["dev.qa", "resumed", ""].map(Cell::plain));
        console::strip_ansi_codes(&table.render(width)).into_owned()
    }

    #[test]
    fn the_last_column_wraps_and_then_folds() {
        insta::assert_snapshot!([None, Some(70), Some(40)].map(at).join("\n"), @r"
        SEAT      OUTCOME            DETAIL
        dev.impl  awaiting-decision  the transcript ends before the last turn that was recorded
        dev.qa    resumed

        SEAT      OUTCOME            DETAIL
        dev.impl  awaiting-decision  the transcript ends before the last turn
                                     that was recorded
        dev.qa    resumed

        SEAT      OUTCOME
        dev.impl  awaiting-decision
          the transcript ends before the last
          turn that was recorded
        dev.qa    resumed
        ");
    }

    #[test]
    fn it_fits_any_terminal() {
        for width in 12..100 {
            let table = at(Some(width));
            assert!(table.lines().all(|line| line.len() <= width), "at {width}:\n{table}");
        }
    }
}
