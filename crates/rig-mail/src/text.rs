//! Makes a message's text safe to paste into a pane.

use rig_model::reorders_text;
use rig_store::mail::MessageText;

const DIRECTION_MARKS: [char; 3] = ['\u{61c}', '\u{200e}', '\u{200f}'];

/// Line ends become line feeds, and every other control character but the tab is spelt out. So are
/// those that steer the direction of text, for which Claude Code would hold the prompt back.
pub(crate) fn visible(text: &str) -> String {
    let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
    let mut shown = String::with_capacity(text.len());
    for character in text.trim_end_matches(['\n', '\r']).chars() {
        match character {
            '\r' | '\u{2028}' | '\u{2029}' => shown.push('\n'),
            '\n' | '\t' => shown.push(character),
            _ if character.is_control() => shown += &format!("\\x{:02x}", character as u32),
            _ if reorders_text(character) || DIRECTION_MARKS.contains(&character) => {
                shown.extend(character.escape_unicode())
            }
            _ => shown.push(character),
        }
    }
    shown
}

/// Whether [`visible`] has changed more of a text than its byte order mark and final line feeds.
pub(crate) fn was_changed(text: &MessageText) -> bool {
    text.original.as_ref().is_some_and(|original| {
        original.trim_start_matches('\u{feff}').trim_end_matches('\n') != text.typed
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_saved_file_reads_like_a_clean_one_and_cannot_end_a_paste() {
        assert_eq!(visible("\u{feff}a\r\n\tб\rc\r\n"), "a\n\tб\nc");
        assert_eq!(visible("\x1b[201~\u{9b}\x03"), r"\x1b[201~\x9b\x03");
    }

    #[test]
    fn line_ends_and_control_characters_are_changes_and_a_files_edges_are_not() {
        let texts = ["a\n\tb\n", "\u{feff}a", "a\r\nb", "\x0c"];
        let stored = texts.map(|it| MessageText { typed: visible(it), original: Some(it.into()) });
        assert_eq!(stored.each_ref().map(was_changed), [false, false, true, true]);
    }
}
