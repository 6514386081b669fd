//! How a prompt is given to a runtime, and how to tell that its input area holds only that.

use std::path::Path;

use rig_host::{Line, Screen};

use crate::screen::{Frame, Words};

/// How much of each end of a pasted text is compared. Runtimes redraw the rest in their own ways.
const END: usize = 12;
/// How every runtime starts the label that stands for a long paste.
const PASTE_LABEL: &str = "[paste";

#[derive(Debug)]
pub struct Sending {
    /// False where an Enter that was meant for the prompt could answer an approval.
    pub queues_while_busy: bool,
    /// A file in the seat's folder that the runtime takes a prompt from and then removes, so that
    /// no key is pressed. Slash commands are typed all the same.
    pub prompt_file: Option<&'static str>,
    /// In characters, where the runtime has a limit of its own.
    pub longest_prompt: Option<usize>,
    pub(crate) prompt_mark: Option<char>,
    /// What stands before the name of a slash command that it does not have.
    pub(crate) unknown_command: Option<&'static str>,
    /// What follows a prompt that a hook has blocked, where the runtime does not hand it back.
    pub(crate) blocked_notice: Option<&'static str>,
    /// Whether the model would get something else than this text, were it pasted.
    pub alters: fn(&str) -> bool,
    /// What stands before a quoted path, for the runtime to give the model that file unasked.
    pub(crate) attachment_mark: Option<char>,
}

impl Sending {
    /// How a prompt points the model at a file.
    pub fn mention(&self, file: &Path) -> String {
        format!("{}\"{}\"", String::from_iter(self.attachment_mark), file.display())
    }

    /// `text` with a backslash before each mark by which it would have the runtime attach a file.
    /// That asks for no permission, so a seat could read any file by mailing its path.
    pub fn without_mentions(&self, text: &str) -> String {
        let mut plain = String::with_capacity(text.len());
        for character in text.chars() {
            let starts_word = !plain.ends_with(|it: char| it.is_ascii_graphic());
            if starts_word && Some(character) == self.attachment_mark {
                plain.push('\\');
            }
            plain.push(character);
        }
        plain
    }

    /// The label that stands for a long paste, if the input area holds one. Its number tells one
    /// paste from the next.
    pub fn paste_label(&self, screen: &Screen) -> Option<String> {
        Some(self.typed(&Frame::find(screen)?)).filter(|shown| is_label(shown))
    }

    /// Whether the screen says that a hook has blocked the last sending of this prompt.
    pub fn was_blocked(&self, screen: &Screen, prompt: &str) -> bool {
        let last_line = prompt.lines().next_back().filter(|line| !line.trim().is_empty());
        let sequel = last_line.and_then(|line| Words::of(&screen.lines).after_last(line));
        sequel.zip(self.blocked_notice).is_some_and(|(sequel, notice)| sequel.starts_with(notice))
    }

    /// What is in the input area, without its spaces.
    fn typed(&self, frame: &Frame<'_>) -> String {
        let mut shown: String = frame.inside.iter().map(|line| bare(&line.undimmed)).collect();
        if self.prompt_mark.is_some_and(|mark| shown.starts_with(mark)) {
            shown.remove(0);
        }
        shown
    }

    /// Whether the input area holds `pasted` with nothing before or after it.
    pub fn shows_only(&self, screen: &Screen, pasted: &str) -> bool {
        let Some(frame) = Frame::find(screen) else { return false };
        let shown = self.typed(&frame);
        // Claude Code shows a command's parameters after it, beyond the cursor's own cell.
        let is_hinted = |line: &Line| line.text.contains(&format!("{pasted} "));
        if pasted.starts_with('/')
            && shown.starts_with('/')
            && frame.inside.first().is_some_and(is_hinted)
        {
            return shown.starts_with(&bare(pasted));
        }
        let pasted = bare(pasted);
        if is_label(&shown) {
            return shown.find(']') == Some(shown.len() - 1);
        }
        let head: String = pasted.chars().take(END).collect();
        let tail_start = pasted.char_indices().nth_back(END - 1).map_or(0, |(at, _)| at);
        // The start of a long text may have scrolled out of the input area.
        let may_be_scrolled = frame.is_scrolled || frame.inside.len() > 3;
        let has_head = shown.starts_with(&head) || (may_be_scrolled && !shown.contains(&head));
        has_head
            && shown.ends_with(&pasted[tail_start..])
            && shown.chars().count() <= pasted.chars().count()
    }

    /// Whether the screen says that there is no such slash command.
    pub fn refuses(&self, screen: &Screen, command: &str) -> bool {
        let name = command.split_whitespace().next().unwrap_or_default();
        let words = Words::of(&screen.lines);
        self.unknown_command.is_some_and(|phrase| words.has(&format!("{phrase}{name}")))
    }
}

fn bare(text: &str) -> String {
    text.chars().filter(|c| !c.is_whitespace()).collect()
}

fn is_label(shown: &str) -> bool {
    shown.to_lowercase().starts_with(PASTE_LABEL)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shows_only(input: &str, pasted: &str) -> bool {
        let sending = crate::named("claude-code").unwrap().agent().unwrap().sending();
        let screen = format!("────────\n❯\u{a0}{input}\n────────\n  footer");
        sending.shows_only(&Screen::parse(&screen, None), pasted)
    }

    #[test]
    fn one_key_beside_our_text_is_a_persons_draft() {
        let pasted = "[rig message m-1]\nhello\tthere\n[end of message 0123]";
        for ours in [
            "[rig message m-1]\n  hello    there\n  [end of message 0123]",
            "[Pasted text #1 +4 lines]",
        ] {
            assert!(shows_only(ours, pasted), "{ours}");
            for mixed in [format!("я{ours}"), format!("{ours}x"), format!("{ours}{ours}")] {
                assert!(!shows_only(&mixed, pasted), "{mixed}");
            }
        }
        assert!(!shows_only("", pasted));
    }

    #[test]
    fn an_earlier_block_says_nothing_of_a_prompt_that_is_sent_again() {
        let sending = crate::named("codex").unwrap().agent().unwrap().sending();
        let was_blocked =
            |screen: &str| sending.was_blocked(&Screen::parse(screen, None), "hi\n[End of 01.]");
        let blocked = "› hi\n  [End of\n  01.]\n\n• Blocked by hook\n";
        assert!(was_blocked(blocked));
        assert!(!was_blocked(&format!("{blocked}› hi\n  [End of 01.]\n")));
        assert!(!was_blocked(&blocked.replace("01", "02")));
    }

    #[test]
    fn a_commands_hint_is_not_a_draft() {
        assert!(shows_only("/compact  <optional instructions>", "/compact "));
        assert!(!shows_only("/compact x", "/compact "));
    }
}
