//! Tells what a user typed from what Claude Code writes around it, or in the user's name.

use crate::transcript::json::Content;

pub(super) const SHELL_OUTPUT: &str = "<bash-std";
const NOTES: &[&str] =
    &["<command-", "<local-command-", "<task-notification>", "<user-memory-input>", SHELL_OUTPUT];
/// Blocks of their own, which an editor or a hook adds to a prompt.
const CONTEXT: &[&str] = &["<ide_opened_file>", "<ide_selection>", "<system-reminder>"];
const PASTE_TAGS: &[&str] = &["<pasted_content id=", "</pasted_content id="];

pub(super) fn is_note(text: &str) -> bool {
    NOTES.iter().any(|note| text.starts_with(note)) && slash_command(text).is_none()
}

pub(super) fn as_typed(content: &Content<'_>) -> String {
    let text = content.own_text(|block| CONTEXT.iter().any(|tag| block.starts_with(tag)));
    let shell_command = || text.strip_prefix("<bash-input>")?.strip_suffix("</bash-input>");
    let text =
        slash_command(&text).or_else(|| Some(format!("!{}", shell_command()?))).unwrap_or(text);
    if !text.contains(PASTE_TAGS[0]) {
        return text;
    }
    // Claude Code escapes these tags where a user writes them.
    let is_tag = |line: &&str| PASTE_TAGS.iter().any(|tag| line.starts_with(tag));
    let kept: String = text.split_inclusive('\n').filter(|line| !is_tag(line)).collect();
    kept.trim_matches('\n').to_owned()
}

/// A custom command or a skill, which goes to the model. The record of a command that Claude Code
/// runs by itself, such as `/model`, begins with its name instead.
fn slash_command(text: &str) -> Option<String> {
    let rest = text.strip_prefix("<command-message>")?;
    let (name, rest) = rest.split_once("<command-name>/")?.1.split_once("</command-name>")?;
    let arguments = || Some(rest.split_once("<command-args>")?.1.rsplit_once("</command-args>")?.0);
    Some(format!("/{name} {}", arguments().unwrap_or_default()).trim_end().to_owned())
}
