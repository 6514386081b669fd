//! A note, kept with a launch's files, of the conversation that it was to resume. It lets an
//! adapter that observes the pane tell that conversation from a blank one under the same id.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use rig_model::Token;

use crate::builder::Builder;

const FILE: &str = "resumed";

pub(crate) struct Resumed {
    /// The file that the runtime was to load.
    pub(crate) file: PathBuf,
    /// Its size before the launch.
    pub(crate) length: u64,
    pub(crate) launched: SystemTime,
}

pub(crate) fn record(builder: &mut Builder<'_>, token: &Token, file: &Path) {
    let length = file.metadata().map_or(0, |file| file.len());
    builder.file(FILE, format!("{token} {length} {}", file.display()));
}

/// `None` unless the launch in `run_dir` was a resume of `token`.
pub(crate) fn read(run_dir: &Path, token: &Token) -> Option<Resumed> {
    let path = run_dir.join(FILE);
    let note = std::fs::read_to_string(&path).ok()?;
    let (length, file) = note.strip_prefix(token.as_str())?.strip_prefix(' ')?.split_once(' ')?;
    Some(Resumed {
        file: file.into(),
        length: length.parse().ok()?,
        launched: path.metadata().ok()?.modified().ok()?,
    })
}
