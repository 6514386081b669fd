//! The files and folders in which the runtime writes its conversation.

use std::path::{Path, PathBuf};
use std::time::{Instant, SystemTime};

use rig_home::is_short_of_room;
use rig_model::ConversationId;
use rig_runtime::{Activity, Agent, TurnReport};

use super::evidence::Evidence;
use super::transcript::{TranscriptWatch, TranscriptWrite};

pub(super) struct WatchedFiles<'a> {
    agent: &'static dyn Agent,
    config_dir: &'a Path,
    launched: SystemTime,
    /// The current conversation's, once it has been found.
    pub transcript: Option<TranscriptWatch>,
    /// Where the transcript is, or would be made.
    transcript_folders: Vec<PathBuf>,
    recorder_folders: Vec<PathBuf>,
}

impl<'a> WatchedFiles<'a> {
    pub(super) fn new(
        agent: &'static dyn Agent,
        config_dir: &'a Path,
        launched: SystemTime,
    ) -> Self {
        let mut files = Self {
            agent,
            config_dir,
            launched,
            transcript: None,
            transcript_folders: Vec::new(),
            recorder_folders: Vec::new(),
        };
        files.await_transcript();
        files
    }

    pub(super) fn folders(&self) -> Vec<PathBuf> {
        let mut folders = self.agent.signal_folders(self.config_dir);
        folders.extend(self.transcript_folders.iter().chain(&self.recorder_folders).cloned());
        folders
    }

    /// Returns whether any of them is new.
    pub(super) fn set_recorder_paths(
        &mut self,
        folders: Vec<PathBuf>,
        transcript: Option<PathBuf>,
    ) -> bool {
        let mut is_new = folders != self.recorder_folders;
        self.recorder_folders = folders;
        if let Some(path) = transcript
            && self.transcript.as_ref().is_none_or(|it| it.path() != path)
        {
            self.watch_transcript(path);
            is_new = true;
        }
        is_new
    }

    /// Forgets the transcript, and watches the folders in which the next would be made.
    pub(super) fn await_transcript(&mut self) {
        let folders = self.agent.transcripts().new_file_folders(self.config_dir).into_iter();
        self.transcript_folders = folders.map(|folder| self.config_dir.join(folder)).collect();
        self.transcript = None;
    }

    pub(super) fn is_short_of_room(&self) -> bool {
        is_short_of_room(self.transcript_folders.first().map_or(self.config_dir, PathBuf::as_path))
    }

    /// Notes whether the runtime's writes to its transcript are succeeding.
    pub(super) fn note_writes(
        &mut self,
        evidence: &mut Evidence,
        token: &ConversationId,
        turns: TurnReport,
        activity: Activity,
    ) {
        let format = self.agent.transcripts();
        let config_dir = self.config_dir;
        let is_short_of_room = self.is_short_of_room();
        // The recorder usually finds the file, but only once it has a whole line.
        if self.transcript.is_none()
            && is_short_of_room
            && let Some(file) = format.files(config_dir, token).into_iter().max()
        {
            self.watch_transcript(config_dir.join(file));
        }
        // A runtime that reports its turns gives better evidence of them than its file does.
        let reports_turns = matches!(turns, TurnReport::Newest(_));
        let time_of = |line: &[u8]| {
            if reports_turns { None } else { format.read(str::from_utf8(line).ok()?)?.time }
        };
        let write = match &mut self.transcript {
            Some(transcript) => transcript.last_write(is_short_of_room, time_of),
            None if is_short_of_room && activity == Activity::Busy => Some(TranscriptWrite::Failed),
            None => None,
        };
        // In such a runtime a later write does not make up for one that failed.
        let stays_failed = format.grammar().hides_failed_writes && evidence.has_failed_write(token);
        if let Some(write) = write
            && !stays_failed
        {
            let is_of_turn =
                !reports_turns || (activity != Activity::Idle && write == TranscriptWrite::Failed);
            evidence.note_write(token, write, is_of_turn, Instant::now());
        }
    }

    fn watch_transcript(&mut self, path: PathBuf) {
        self.transcript_folders = Vec::from_iter(path.parent().map(Path::to_owned));
        self.transcript = Some(TranscriptWatch::new(path, self.launched));
    }
}
