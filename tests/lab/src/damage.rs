//! What power cuts, full disks and cleanup scripts do to a file of records.

use std::fs;
use std::path::Path;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Damage {
    Deleted,
    Emptied,
    CutAtLine,
    CutInsideLine,
    HeadRemoved,
    LineCorrupt,
}

impl Damage {
    pub const ALL: [Self; 6] = [
        Self::Deleted,
        Self::Emptied,
        Self::CutAtLine,
        Self::CutInsideLine,
        Self::HeadRemoved,
        Self::LineCorrupt,
    ];

    /// Damages the file where it holds the text `at`, such as a prompt. A cut is made at the first
    /// such place, and corruption at each.
    #[track_caller]
    pub fn apply(self, transcript: &Path, at: &str) {
        let text = fs::read_to_string(transcript).expect("the transcript is readable");
        let Some(found) = text.find(at) else { panic!("no {at:?} in {}", transcript.display()) };
        let line_start = text[..found].rfind('\n').map_or(0, |end| end + 1);
        let damaged = match self {
            Self::Deleted => return fs::remove_file(transcript).expect("the transcript is ours"),
            Self::Emptied => String::new(),
            Self::CutAtLine => text[..line_start].to_owned(),
            Self::CutInsideLine => text[..found].to_owned(),
            Self::HeadRemoved => text[line_start..].to_owned(),
            // The same length, so that only the bytes themselves give it away.
            Self::LineCorrupt => text.replace(at, &"\0".repeat(at.len())),
        };
        fs::write(transcript, damaged).expect("the transcript is ours");
    }
}
