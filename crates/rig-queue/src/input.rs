//! Checks and tidies the text and ids that a caller gives.

use rig_model::queue::{MAX_BODY_BYTES, OverLimit};

use crate::error::QueueError;
use crate::limits::{MAX_ID_BYTES, MAX_LINE_CHARS, MAX_NOTE_BYTES, MAX_TAGS};

const GENERATED_ID_PREFIX: &str = "q-";

fn check_size(
    what: &'static str,
    size: usize,
    most: usize,
    unit: &'static str,
) -> Result<(), QueueError> {
    if size > most { Err(OverLimit { what, most, unit }.into()) } else { Ok(()) }
}

/// Removes a byte order mark, carriage returns and trailing newlines, which editors add.
pub(crate) fn body(text: &str) -> Result<String, QueueError> {
    let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
    match text.trim_end_matches('\n') {
        long if long.len() > MAX_BODY_BYTES => Err(OverLimit::BODY.into()),
        blank if blank.trim().is_empty() => Err(QueueError::Empty("body")),
        body => Ok(body.to_owned()),
    }
}

/// A blank note counts as no note.
pub(crate) fn note(text: Option<&str>) -> Result<Option<&str>, QueueError> {
    check_size("note", text.map_or(0, str::len), MAX_NOTE_BYTES, "bytes")?;
    Ok(text.map(str::trim).filter(|text| !text.is_empty()))
}

/// The text as one line.
pub(crate) fn line(what: &'static str, text: &str) -> Result<String, QueueError> {
    let line = text.split_whitespace().collect::<Vec<_>>().join(" ");
    check_size(what, line.chars().count(), MAX_LINE_CHARS, "characters")?;
    if line.is_empty() { Err(QueueError::Empty(what)) } else { Ok(line) }
}

pub(crate) fn tags(tags: &[String]) -> Result<Vec<String>, QueueError> {
    check_size("list of tags", tags.len(), MAX_TAGS, "tags")?;
    tags.iter().map(|tag| line("tag", tag)).collect()
}

pub(crate) fn generated_id(number: i64) -> String {
    format!("{GENERATED_ID_PREFIX}{number}")
}

/// Checks an id that the caller chose: it must be safe in a shell command, and must not collide
/// with a [`generated_id`].
pub(crate) fn chosen_id(id: &str) -> Result<&str, QueueError> {
    let is_valid = id.len() <= MAX_ID_BYTES
        && id.starts_with(|c: char| c.is_ascii_alphanumeric())
        && id.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
        && id.strip_prefix(GENERATED_ID_PREFIX).is_none_or(|rest| rest.parse::<u64>().is_err());
    if is_valid { Ok(id) } else { Err(QueueError::BadId(rig_model::shortened(id, MAX_ID_BYTES))) }
}
