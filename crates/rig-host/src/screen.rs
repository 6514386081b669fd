//! A pane's visible contents.

use rig_model::AgentText;

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Screen {
    pub lines: Vec<Line>,
    pub cursor: Option<Cursor>,
    /// The title that the program gave its terminal.
    pub title: String,
    pub is_dead: bool,
}

/// The terminal's cursor, counted from 0. A program that draws its own may still keep this one in
/// the same place, hidden.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Cursor {
    pub column: usize,
    pub row: usize,
    pub is_shown: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Line {
    pub text: String,
    /// The text with each dim character blanked. Runtimes draw hints dim, but not what a person has
    /// typed.
    pub undimmed: String,
    /// SGR codes such as `1;31`, each with the offset in `text` from which it applies. The offset
    /// may be past the end, since attributes carry over to the next line.
    pub attributes: Vec<(usize, String)>,
}

impl Screen {
    /// Reads what `tmux capture-pane -e` prints. Escape sequences and trailing blanks are dropped.
    pub fn parse(text: &str, cursor: Option<Cursor>) -> Self {
        // tmux carries attributes over from one line to the next.
        let mut is_dim = false;
        let lines = text.lines().map(|line| Line::parse(line, &mut is_dim)).collect();
        Self { lines, cursor, ..Self::default() }
    }

    /// The lines as plain text, without the empty ones at the end.
    pub fn text(&self) -> AgentText {
        self.last_lines(usize::MAX)
    }

    pub(crate) fn last_lines(&self, max_lines: usize) -> AgentText {
        let end = self.lines.iter().rposition(|line| !line.text.trim().is_empty());
        let filled = &self.lines[..end.map_or(0, |last| last + 1)];
        let lines = filled[filled.len().saturating_sub(max_lines)..].iter();
        lines.map(|line| line.text.as_str()).collect::<Vec<_>>().join("\n").trim_end().into()
    }

    /// Whether these words are on it, however they are wrapped.
    pub fn shows(&self, words: &str) -> bool {
        let shown = self.lines.iter().flat_map(|line| line.text.split_whitespace());
        shown.collect::<Vec<_>>().join(" ").contains(words)
    }
}

impl Line {
    /// Whether any of it is drawn in a colour or a weight.
    pub fn is_styled(&self) -> bool {
        const RESETS: [&str; 4] = ["", "0", "39", "49"];
        self.attributes
            .iter()
            .flat_map(|(_, codes)| codes.split(';'))
            .any(|it| !RESETS.contains(&it))
    }

    fn parse(raw: &str, is_dim: &mut bool) -> Self {
        let (mut text, mut undimmed) = (String::new(), String::new());
        let mut attributes = Vec::new();
        let mut chars = raw.chars();
        while let Some(c) = chars.next() {
            if c == '\x1b' {
                let on_attributes = |codes: &str| {
                    apply_attributes(codes, is_dim);
                    attributes.push((text.len(), codes.to_owned()));
                };
                chars = after_escape(chars.as_str(), on_attributes).chars();
            } else if c == '\t' || !c.is_control() {
                text.push(c);
                undimmed.push(if *is_dim { ' ' } else { c });
            }
        }
        let trimmed = |text: String| text.trim_end_matches(' ').to_owned();
        Self { text: trimmed(text), undimmed: trimmed(undimmed), attributes }
    }
}

/// Takes the rest of one escape sequence off the front of `rest`.
fn after_escape(rest: &str, on_attributes: impl FnOnce(&str)) -> &str {
    if let Some(control) = rest.strip_prefix('[') {
        let Some(end) = control.find(|c| ('@'..='~').contains(&c)) else { return "" };
        if control[end..].starts_with('m') {
            on_attributes(&control[..end]);
        }
        &control[end + 1..]
    } else if rest.starts_with(']') {
        let Some(end) = rest.find(['\x07', '\x1b']) else { return "" };
        rest[end..].strip_prefix("\x1b\\").unwrap_or(&rest[end..])
    } else {
        rest
    }
}

fn apply_attributes(codes: &str, is_dim: &mut bool) {
    let mut codes = codes.split(';');
    while let Some(code) = codes.next() {
        match code {
            "2" => *is_dim = true,
            "" | "0" | "22" => *is_dim = false,
            // The numbers of a colour are not attributes.
            "38" | "48" | "58" => {
                let numbers = if codes.next() == Some("2") { 3 } else { 1 };
                codes.nth(numbers - 1);
            }
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_dim_text_is_blanked() {
        for (raw, text, undimmed) in [
            ("> \x1b[2mTry this\x1b[0m!", "> Try this!", ">         !"),
            ("\x1b[38;2;2;2;2mtrue\x1b[38;5;2m colour", "true colour", "true colour"),
            ("\x1b[1;2ma\x1b[48;5;0mb\x1b[22mc  ", "abc", "  c"),
            ("\x1b]8;;file:///x\x1b\\link\x1b]8;;\x07 é\x1b[", "link é", "link é"),
        ] {
            let [line] = &Screen::parse(raw, None).lines[..] else { panic!("not one line") };
            assert_eq!((&*line.text, &*line.undimmed), (text, undimmed));
        }
    }

    #[test]
    fn dimness_runs_on_into_the_next_line() {
        let screen = Screen::parse("\x1b[2mone\ntwo\x1b[0m 3\n\n", None);
        assert_eq!(screen.lines[1].undimmed, "    3");
        assert_eq!(screen.text(), "one\ntwo 3".into());
    }
}
