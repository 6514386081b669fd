//! Text for command lines and roles.

use std::borrow::Cow;
use std::path::Path;

pub(crate) fn path_text(path: &Path) -> String {
    path.to_string_lossy().into_owned()
}

/// `word` as one word of a shell command. No argument can hold a NUL, so those are dropped.
pub(crate) fn shell_quote(word: &str) -> String {
    shlex::try_quote(&word.replace('\0', "")).map(Cow::into_owned).unwrap_or_default()
}

/// Joins the parts that are not blank.
pub(crate) fn paragraphs<'p>(parts: impl IntoIterator<Item = &'p str>) -> String {
    parts.into_iter().filter(|part| !part.trim().is_empty()).collect::<Vec<_>>().join("\n\n")
}
