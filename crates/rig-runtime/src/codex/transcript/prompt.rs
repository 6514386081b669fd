//! Tells what a user typed from what Codex writes around it, or in the user's name.

use crate::transcript::json::Content;

/// How the notes begin that older versions add without a tag.
const NOTES: &[&str] = &[
    "# AGENTS.md instructions",
    "Warning: apply_patch was requested via",
    "Warning: The maximum number of unified exec processes",
];
/// An editor's extension puts the open files and the selection before this.
const REQUEST_HEADING: &str = "## My request for Codex:";

/// For a message that does not say who wrote it, as in older versions.
pub(super) fn is_injected(content: &Content<'_>) -> bool {
    content.texts().next().is_some_and(|text| {
        NOTES.iter().any(|note| text.starts_with(note)) || is_own_element(text.trim())
    })
}

/// Whether all of `text` is in a tag such as `<environment_context>`.
fn is_own_element(text: &str) -> bool {
    let name = text.strip_prefix('<').and_then(|rest| rest.split([' ', '>']).next());
    name.is_some_and(|name| {
        (name.contains('_') || name == "skill") && text.ends_with(&format!("</{name}>"))
    })
}

pub(super) fn as_typed(content: &Content<'_>) -> String {
    let text = content.own_text(|block| {
        matches!(block, "<image>" | "</image>") || block.starts_with("<image name=")
    });
    match text.split_once(REQUEST_HEADING) {
        Some((context, request)) if context.trim_start().starts_with('#') => {
            request.trim().to_owned()
        }
        _ => text,
    }
}
