//! Tells from a transcript's size, time and last bytes whether its runtime's writes succeed.
//!
//! A write that finds no room still moves the file's time, or leaves a part of a line.

use std::fs::{File, Metadata};
use std::os::unix::fs::{FileExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use rig_model::UnixMillis;

/// How long a runtime may take to write, before a turn is called unwritten.
pub(super) const WRITING_GRACE: Duration = Duration::from_secs(2);
/// How much of a file's end is read for its last line.
const TAIL_BYTES: u64 = 64 << 10;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum TranscriptWrite {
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
    partial_line_since: Option<Instant>,
    missing_since: Option<Instant>,
}

impl TranscriptWatch {
    pub(super) fn new(path: PathBuf, launched: SystemTime) -> Self {
        Self { path, last: None, launched, partial_line_since: None, missing_since: None }
    }

    pub(super) fn path(&self) -> &Path {
        &self.path
    }

    /// Whether the file was there, and went within the time that one command takes.
    pub(super) fn has_just_gone(&self) -> bool {
        self.last.is_some() && self.missing_since.is_some_and(|it| it.elapsed() < WRITING_GRACE)
    }

    /// How the newest write since the last call went, if there was one. `time_of` reads a line's time.
    pub(super) fn last_write(
        &mut self,
        is_short_of_room: bool,
        time_of: impl Fn(&[u8]) -> Option<UnixMillis>,
    ) -> Option<TranscriptWrite> {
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
                self.partial_line_since = None;
                return None;
            }
            Some(then) if then.len() == now.len() => {
                let is_touched = then.modified().ok()? != modified;
                // Another cause, such as a quota, shows only in a line that stays incomplete.
                let stays_partial =
                    self.partial_line_since.is_some_and(|it| it.elapsed() >= WRITING_GRACE);
                let has_failed = (is_touched && is_short_of_room) || stays_partial;
                return if has_failed { Some(TranscriptWrite::Failed) } else { None };
            }
            _ => {}
        }
        let mut tail = vec![0; now.len().min(TAIL_BYTES) as usize];
        File::open(&self.path)
            .ok()?
            .read_exact_at(&mut tail, now.len().saturating_sub(TAIL_BYTES))
            .ok()?;
        let Some(lines) = tail.strip_suffix(b"\n") else {
            self.partial_line_since = Some(Instant::now());
            return if is_short_of_room { Some(TranscriptWrite::Failed) } else { None };
        };
        self.partial_line_since = None;
        Some(TranscriptWrite::Whole {
            up_to: lines.rsplit(|byte| *byte == b'\n').next().and_then(time_of),
        })
    }

    /// Whether it must be checked again soon, even if nothing changes.
    pub(super) fn needs_recheck(&self) -> bool {
        self.partial_line_since.is_some_and(|it| it.elapsed() < 2 * WRITING_GRACE)
    }
}
