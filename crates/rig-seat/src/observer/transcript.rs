//! Tells from a transcript's size, time and last bytes how its runtime's writes are faring.
//!
//! A write that finds no room still moves the file's time, or leaves a part of a line.

use std::fs::{File, Metadata};
use std::os::unix::fs::{FileExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::time::{Instant, SystemTime};

use rig_model::UnixMillis;

use super::evidence::WRITING_GRACE;

/// How much of a file's end is read for its last line.
const TAIL: u64 = 64 << 10;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Write {
    /// The file has grown and ends in a whole line, which has this time.
    Whole {
        up_to: Option<UnixMillis>,
    },
    Failed,
}

pub(super) struct TranscriptWatch {
    path: PathBuf,
    last: Option<Metadata>,
    /// What is older than this was not written by this launch.
    launched: SystemTime,
    torn_since: Option<Instant>,
    missing_since: Option<Instant>,
}

impl TranscriptWatch {
    pub(super) fn new(path: PathBuf, launched: SystemTime) -> Self {
        Self { path, last: None, launched, torn_since: None, missing_since: None }
    }

    pub(super) fn path(&self) -> &Path {
        &self.path
    }

    /// Whether the file was there, and went within the time that one command takes.
    pub(super) fn has_just_gone(&self) -> bool {
        self.last.is_some() && self.missing_since.is_some_and(|it| it.elapsed() < WRITING_GRACE)
    }

    /// What has happened since the last look. `time_of` reads a line's time.
    pub(super) fn look(
        &mut self,
        is_short_of_room: bool,
        time_of: impl Fn(&[u8]) -> Option<UnixMillis>,
    ) -> Option<Write> {
        let Ok(now) = self.path.metadata() else {
            self.missing_since.get_or_insert_with(Instant::now);
            return None;
        };
        self.missing_since = None;
        let modified = now.modified().ok()?;
        match self.last.replace(now.clone()) {
            None if modified < self.launched => return None,
            // A runtime only appends, so this is damage, which the history check finds.
            Some(then) if then.ino() != now.ino() || now.len() < then.len() => {
                self.torn_since = None;
                return None;
            }
            Some(then) if then.len() == now.len() => {
                let is_touched = then.modified().ok()? != modified;
                // For a cause other than a full disk, such as a quota, time has to tell.
                let stays_torn = self.torn_since.is_some_and(|it| it.elapsed() >= WRITING_GRACE);
                return (is_touched && is_short_of_room || stays_torn).then_some(Write::Failed);
            }
            _ => {}
        }
        let mut tail = vec![0; now.len().min(TAIL) as usize];
        File::open(&self.path)
            .ok()?
            .read_exact_at(&mut tail, now.len().saturating_sub(TAIL))
            .ok()?;
        let Some(lines) = tail.strip_suffix(b"\n") else {
            self.torn_since = Some(Instant::now());
            return is_short_of_room.then_some(Write::Failed);
        };
        self.torn_since = None;
        Some(Write::Whole { up_to: lines.rsplit(|byte| *byte == b'\n').next().and_then(time_of) })
    }

    /// Whether it needs another look soon, even if nothing changes.
    pub(super) fn is_in_doubt(&self) -> bool {
        self.torn_since.is_some_and(|it| it.elapsed() < 2 * WRITING_GRACE)
    }
}
