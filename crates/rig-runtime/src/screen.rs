//! Finds the input area of a pane. Runtimes draw it between two horizontal rules that start in the
//! first column. A rule in a conversation's history is always indented.

use rig_host::{Line, Screen};
use rig_model::Dialog;

const RULES: [char; 2] = ['─', '▔'];
const SCROLLED: &str = " ↑ ";

/// Takes the usual prompt's place while a shell command is being typed.
const SHELL_PROMPT: char = '!';

/// What a pane's input area shows.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Input {
    Empty,
    Draft,
    Dialog(Dialog),
    /// The prompt is there, but the runtime says that it has no login.
    LoggedOut,
    /// Neither a prompt nor a dialog that we know: still drawing, or redesigned.
    Unrecognised,
}

/// The lines between the last two rules, and those below them.
pub(crate) struct Frame<'a> {
    pub(crate) inside: &'a [Line],
    pub(crate) footer: &'a [Line],
    /// The upper rule says that lines of a draft are hidden above it, the prompt's own among them.
    pub(crate) is_scrolled: bool,
}

impl<'a> Frame<'a> {
    pub(crate) fn find(screen: &'a Screen) -> Option<Self> {
        let lines = &screen.lines;
        let bottom = lines.iter().rposition(is_rule)?;
        // A draft may hold a short rule of its own, so the upper rule must be wide. It can carry
        // a label, and in a narrow pane only its last dash is then left.
        let width = lines[bottom].text.chars().count();
        let top = lines[..bottom].iter().rposition(|line| {
            (is_rule(line) || line.text.ends_with(" ─")) && line.text.chars().count() * 2 > width
        })?;
        let is_scrolled = lines[top].text.trim_start_matches(RULES).starts_with(SCROLLED);
        Some(Self { inside: &lines[top + 1..bottom], footer: &lines[bottom + 1..], is_scrolled })
    }

    /// Whether anything but a hint follows `prompt`. `None` if there is no such prompt.
    pub(crate) fn read_after(&self, prompt: char) -> Option<Input> {
        let (first, more) = self.inside.split_first()?;
        if self.is_scrolled || first.text.starts_with(SHELL_PROMPT) {
            return Some(Input::Draft);
        }
        let shown = first.text.strip_prefix(prompt)?.trim();
        let typed: String = first.undimmed.chars().skip(1).collect();
        let typed = typed.trim();
        // A runtime may draw its cursor over the first letter of a hint, which is then not dim.
        let is_hint = typed.is_empty()
            || (typed.chars().count() == 1 && shown != typed && shown.starts_with(typed));
        Some(if is_hint && more.is_empty() { Input::Empty } else { Input::Draft })
    }
}

fn is_rule(line: &Line) -> bool {
    line.text.starts_with(RULES)
}

/// The lines below the last rule, or all of them if there is none.
pub(crate) fn below_last_rule(screen: &Screen) -> &[Line] {
    &screen.lines[screen.lines.iter().rposition(is_rule).map_or(0, |rule| rule + 1)..]
}

/// The last run of lines that are not blank: where a dialog lists its keys.
pub(crate) fn last_paragraph(lines: &[Line]) -> &[Line] {
    lines.rsplit(|line| line.text.trim().is_empty()).find(|run| !run.is_empty()).unwrap_or_default()
}

/// Screen text without case or spaces, so that it reads the same however a narrow pane wraps it.
pub(crate) struct ScreenText(String);

impl ScreenText {
    pub(crate) fn of(lines: &[Line]) -> Self {
        Self(lines.iter().map(|line| normalize(&line.text)).collect())
    }

    pub(crate) fn has(&self, phrase: &str) -> bool {
        self.0.contains(&normalize(phrase))
    }

    pub(crate) fn has_any(&self, phrases: &[&str]) -> bool {
        phrases.iter().any(|phrase| self.has(phrase))
    }

    /// The words that follow the last place where `phrase` stands.
    pub(crate) fn after_last(&self, phrase: &str) -> Option<Self> {
        self.0.rsplit_once(&normalize(phrase)).map(|(_, rest)| Self(rest.to_owned()))
    }

    pub(crate) fn starts_with(&self, phrase: &str) -> bool {
        self.0.starts_with(&normalize(phrase))
    }

    /// The dialog whose title these words start with.
    pub(crate) fn dialog_by_title(&self, titles: &[(&str, Dialog)]) -> Option<Dialog> {
        titles.iter().find(|(title, _)| self.starts_with(title)).map(|(_, dialog)| *dialog)
    }

    /// The first dialog whose phrase is among these words.
    pub(crate) fn dialog_by_phrase(&self, phrases: &[(&str, Dialog)]) -> Option<Dialog> {
        phrases.iter().find(|(phrase, _)| self.has(phrase)).map(|(_, dialog)| *dialog)
    }
}

fn normalize(text: &str) -> String {
    text.chars().filter(|c| !c.is_whitespace()).flat_map(char::to_lowercase).collect()
}
