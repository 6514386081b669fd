//! Text on its way to a person.

use std::borrow::Cow;

/// `1 seat`, `2 seats`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Such as `5m ago`.
pub fn ago(seconds: i64) -> String {
    match seconds {
        ..5 => "just now".to_owned(),
        5..120 => format!("{seconds}s ago"),
        120..7200 => format!("{}m ago", seconds / 60),
        7200..172_800 => format!("{}h ago", seconds / 3600),
        _ => format!("{}d ago", seconds / 86_400),
    }
}

/// The first `most` characters, with an ellipsis if there were more.
pub fn shortened(text: &str, most: usize) -> String {
    text.char_indices()
        .nth(most)
        .map_or_else(|| text.to_owned(), |(end, _)| format!("{}…", &text[..end]))
}

/// Whether it makes the text after it run in another direction.
pub fn reorders_text(character: char) -> bool {
    matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Text that cannot steer a terminal or reorder a line. Line feeds and tabs stay.
pub fn printable(text: &str) -> Cow<'_, str> {
    let is_unsafe = |c: char| (c.is_control() && !matches!(c, '\n' | '\t')) || reorders_text(c);
    if text.contains(is_unsafe) {
        text.replace("\r\n", "\n").replace(is_unsafe, "\u{fffd}").into()
    } else {
        text.into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escape_sequences_are_defused_and_other_scripts_are_not() {
        assert_eq!(
            printable("a\x1b]0;x\x07\u{9b}2J\r\nb\tпривет"),
            "a\u{fffd}]0;x\u{fffd}\u{fffd}2J\nb\tпривет"
        );
    }
}
