//! Finds the input area of a pane. Runtimes usually draw it between two horizontal rules that start
//! in the first column. Without colour, or for a screen reader, only the cursor shows where it is.

use rig_host::{Line, Screen};

use crate::screen::{Input, RULES, is_rule};

const SCROLLED: &str = " ↑ ";

/// Takes the usual prompt's place while a shell command is being typed.
pub(crate) const SHELL_PROMPT: char = '!';

pub(crate) struct InputArea<'a> {
    pub(crate) lines: &'a [Line],
    /// The lines below it.
    pub(crate) footer: &'a [Line],
    /// The upper rule says that lines of a draft are hidden above it, the prompt's own among them.
    pub(crate) is_scrolled: bool,
    /// Whether it is drawn with no styles, so that a hint is not dim and looks like a draft.
    pub(crate) is_plain: bool,
    /// The cursor's column, if the cursor is on the first line.
    pub(crate) cursor_column: Option<usize>,
}

impl<'a> InputArea<'a> {
    /// The lines between the last two rules.
    pub(crate) fn between_rules(screen: &'a Screen) -> Option<Self> {
        let lines = &screen.lines;
        let bottom = lines.iter().rposition(is_rule)?;
        // A draft may hold a short rule of its own, so the upper rule must be wide. It can carry
        // a label, and in a narrow pane only its last dash is then left.
        let width = lines[bottom].text.chars().count();
        let top = lines[..bottom].iter().rposition(|line| {
            (is_rule(line) || line.text.ends_with(" ─")) && line.text.chars().count() * 2 > width
        })?;
        Some(Self {
            footer: &lines[bottom + 1..],
            is_scrolled: lines[top].text.trim_start_matches(RULES).starts_with(SCROLLED),
            is_plain: !lines[top].is_styled() && !lines[bottom].is_styled(),
            ..Self::of_rows(screen, top + 1, bottom)
        })
    }

    /// From the nearest line at or above the cursor that `is_first`, to the end of the cursor's
    /// paragraph. `None` if the cursor is hidden.
    pub(crate) fn around_cursor(
        screen: &'a Screen,
        is_first: impl Fn(&Line) -> bool,
    ) -> Option<Self> {
        let row = screen.cursor.filter(|cursor| cursor.is_shown)?.row;
        let first = screen.lines.get(..=row)?.iter().rposition(is_first)?;
        let is_text = |line: &&Line| !line.text.trim().is_empty() && !is_rule(line);
        let below = screen.lines[row + 1..].iter().take_while(is_text).count();
        Some(Self::of_rows(screen, first, row + 1 + below))
    }

    /// The cursor's line alone, for an input area of unknown shape.
    pub(crate) fn at_cursor(screen: &'a Screen) -> Option<Self> {
        let row = screen.cursor?.row;
        (row < screen.lines.len()).then(|| Self::of_rows(screen, row, row + 1))
    }

    fn of_rows(screen: &'a Screen, first: usize, end: usize) -> Self {
        let lines = &screen.lines[first..end];
        Self {
            lines,
            footer: &screen.lines[end..],
            is_scrolled: false,
            is_plain: !lines.iter().any(Line::is_styled),
            cursor_column: screen.cursor.filter(|it| it.row == first).map(|it| it.column),
        }
    }

    /// Whether anything but a hint follows the prompt, which is one of `marks`. `None` if there is
    /// no such prompt.
    pub(crate) fn read_after(&self, marks: &[char]) -> Option<Input> {
        let (first, more) = self.lines.split_first()?;
        if self.is_scrolled || first.text.starts_with(SHELL_PROMPT) {
            return Some(Input::Draft);
        }
        let shown = first.text.strip_prefix(marks)?.trim();
        let typed: String = first.undimmed.chars().skip(1).collect();
        let typed = typed.trim();
        // A runtime may draw its cursor over the first letter of a hint, which is then not dim.
        let is_hint = typed.is_empty()
            || (typed.chars().count() == 1 && shown != typed && shown.starts_with(typed))
            || self.plain_hint(marks).is_some();
        Some(if is_hint && more.is_empty() { Input::Empty } else { Input::Draft })
    }

    /// The text of a plain input area whose cursor stands before it. It is nearly always a hint,
    /// but a draft looks the same once its writer has gone back to its start.
    pub(crate) fn plain_hint(&self, marks: &[char]) -> Option<&'a str> {
        let [line] = self.lines else { return None };
        let text = line.text.strip_prefix(marks)?.trim_start();
        let start = line.text.chars().count() - text.chars().count();
        (self.is_plain && !text.is_empty() && self.cursor_column? <= start).then_some(text)
    }
}
