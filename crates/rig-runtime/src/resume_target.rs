//! The conversation that a launch was meant to resume, recorded among the launch's files. With it,
//! an adapter can tell that conversation from a blank one that has the same id.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use rig_model::ConversationId;

use crate::builder::LaunchBuilder;

const FILE: &str = "resumed";

pub(crate) struct ResumeTarget {
    /// The file that the runtime was to load.
    pub(crate) file: PathBuf,
    /// Its size before the launch.
    pub(crate) length: u64,
    pub(crate) launched: SystemTime,
}

pub(crate) fn record(builder: &mut LaunchBuilder<'_>, token: &ConversationId, file: &Path) {
    let length = file.metadata().map_or(0, |file| file.len());
    builder.file(FILE, format!("{token} {length} {}", file.display()));
}

/// `None` unless the launch in `run_dir` was a resume of `token`.
pub(crate) fn read(run_dir: &Path, token: &ConversationId) -> Option<ResumeTarget> {
    let path = run_dir.join(FILE);
    let note = std::fs::read_to_string(&path).ok()?;
    let (length, file) = note.strip_prefix(token.as_str())?.strip_prefix(' ')?.split_once(' ')?;
    Some(ResumeTarget {
        file: file.into(),
        length: length.parse().ok()?,
        launched: path.metadata().ok()?.modified().ok()?,
    })
}
