//! A field of text with a cursor, and the keys that edit it.

use ratatui::crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

/// The text on either side of the cursor.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct TextField {
    pub before: String,
    pub after: String,
}

impl TextField {
    pub(crate) fn text(&self) -> String {
        format!("{}{}", self.before, self.after)
    }

    /// Terminals paste each line end as a carriage return.
    pub(crate) fn paste(&mut self, text: &str) {
        self.before += &text.replace("\r\n", "\n").replace('\r', "\n");
    }

    pub(crate) fn edit(&mut self, key: KeyEvent) {
        let Self { before, after } = self;
        let mut take_next = || (!after.is_empty()).then(|| after.remove(0));
        match (key.code, key.modifiers.contains(KeyModifiers::CONTROL)) {
            (KeyCode::Char(c), false) => before.push(c),
            (KeyCode::Backspace, _) | (KeyCode::Char('h'), true) => drop(before.pop()),
            (KeyCode::Delete, _) => drop(take_next()),
            (KeyCode::Right, _) => before.extend(take_next()),
            (KeyCode::Left, _) => before.pop().into_iter().for_each(|c| after.insert(0, c)),
            (KeyCode::Home, _) | (KeyCode::Char('a'), true) => {
                after.insert_str(0, &std::mem::take(before));
            }
            (KeyCode::End, _) | (KeyCode::Char('e'), true) => *before += &std::mem::take(after),
            (KeyCode::Char('u'), true) => before.clear(),
            (KeyCode::Char('w'), true) => {
                before.truncate(
                    before.trim_end().trim_end_matches(|c: char| !c.is_whitespace()).len(),
                );
            }
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn edits_work_on_characters_at_the_cursor() {
        let mut field = TextField::default();
        field.paste("один\r\nдва\rтри 四五");
        for code in [KeyCode::Left, KeyCode::Backspace, KeyCode::Char('é')] {
            field.edit(code.into());
        }
        assert_eq!(field.text(), "один\nдва\nтри é五");
        field.edit(KeyEvent::new(KeyCode::Char('w'), KeyModifiers::CONTROL));
        field.edit(KeyCode::Home.into());
        field.edit(KeyCode::Delete.into());
        assert_eq!(field.text(), "дин\nдва\nтри 五");
    }
}
