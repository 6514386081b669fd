//! Asks a runtime where its config folder is. Only the runtime knows, if a wrapper script starts it.

use std::path::PathBuf;

/// A run that opens no conversation, calls no model and refreshes no login.
#[derive(Debug)]
pub struct FolderQuestion {
    pub args: &'static [&'static str],
    /// The name and text of a file whose path must be the last argument.
    pub file: Option<(&'static str, &'static str)>,
    /// Reads all that was printed, on both streams. A wrapper may have added lines of its own.
    pub read_answer: fn(&str) -> Option<PathBuf>,
}

/// The JSON string after `"key":`, on whichever line has one.
pub(crate) fn path_after(key: &str, printed: &str) -> Option<PathBuf> {
    let (_, rest) = printed.split_once(&format!("\"{key}\":"))?;
    serde_json::Deserializer::from_str(rest).into_iter().next()?.ok()
}
