//! How much the queue takes.

use crate::QueueError;

/// In bytes.
const MOST_BODY: usize = 64 * 1024;
const MOST_NOTE: usize = 8 * 1024;
/// In characters, for a summary, a blocker, a closure target or a tag.
pub(crate) const MOST_LINE: usize = 200;
const MOST_TAGS: usize = 16;
const MOST_ID: usize = 64;
/// For each seat.
pub(crate) const MOST_OPEN: usize = 1000;
/// For each item.
pub(crate) const MOST_TRANSITIONS: usize = 1000;

const GIVEN_ID_PREFIX: &str = "q-";

impl QueueError {
    pub const BODY_TOO_LARGE: Self =
        Self::TooLarge { what: "body", most: MOST_BODY, unit: "bytes" };
}

fn within(
    what: &'static str,
    size: usize,
    most: usize,
    unit: &'static str,
) -> Result<(), QueueError> {
    if size > most { Err(QueueError::TooLarge { what, most, unit }) } else { Ok(()) }
}

/// The text without what an editor added to it.
pub(crate) fn body(text: &str) -> Result<String, QueueError> {
    let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
    match text.trim_end_matches('\n') {
        long if long.len() > MOST_BODY => Err(QueueError::BODY_TOO_LARGE),
        blank if blank.trim().is_empty() => Err(QueueError::Empty("body")),
        body => Ok(body.to_owned()),
    }
}

/// A blank note is none.
pub(crate) fn note(text: Option<&str>) -> Result<Option<&str>, QueueError> {
    within("note", text.map_or(0, str::len), MOST_NOTE, "bytes")?;
    Ok(text.map(str::trim).filter(|text| !text.is_empty()))
}

/// The text as one line.
pub(crate) fn line(what: &'static str, text: &str) -> Result<String, QueueError> {
    let line = text.split_whitespace().collect::<Vec<_>>().join(" ");
    within(what, line.chars().count(), MOST_LINE, "characters")?;
    if line.is_empty() { Err(QueueError::Empty(what)) } else { Ok(line) }
}

pub(crate) fn tags(tags: &[String]) -> Result<Vec<String>, QueueError> {
    within("list of tags", tags.len(), MOST_TAGS, "tags")?;
    tags.iter().map(|tag| line("tag", tag)).collect()
}

pub(crate) fn given_id(number: i64) -> String {
    format!("{GIVEN_ID_PREFIX}{number}")
}

/// An id that is safe in a command, and that [`given_id`] will never make.
pub(crate) fn chosen_id(id: &str) -> Result<&str, QueueError> {
    let is_valid = id.len() <= MOST_ID
        && id.starts_with(|c: char| c.is_ascii_alphanumeric())
        && id.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
        && id.strip_prefix(GIVEN_ID_PREFIX).is_none_or(|rest| rest.parse::<u64>().is_err());
    if is_valid { Ok(id) } else { Err(QueueError::BadId(rig_model::shortened(id, MOST_ID))) }
}
