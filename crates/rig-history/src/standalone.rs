//! Reads a transcript that a person names by its path.

use rig_home::At;
use rig_model::{ConversationId, ConversationOverview, TranscriptMessage};
use rig_runtime::Transcripts;
use std::io;
use std::path::{Path, PathBuf};

use crate::conversation::{Conversation, Part};
use crate::error::{HistoryError, Result};
use crate::file::lines::parse_line;
use crate::file::live::LiveFile;
use crate::merge::view::TranscriptView;
use crate::scan::scanner::Scan;
use crate::vault::index::VaultIndex;

/// A transcript at any path, under any name.
pub struct StandaloneTranscript {
    /// The name of the runtime whose format it has.
    pub runtime: &'static str,
    pub token: Option<ConversationId>,
    pub cwd: Option<PathBuf>,
    pub digest: ConversationOverview,
    /// Whether the chain is unbroken and every file that it continues was found.
    pub is_whole: bool,
    view: TranscriptView,
    scan: Scan,
}

impl StandaloneTranscript {
    pub fn open(path: &Path) -> Result<Self> {
        let path = path.canonicalize().at("open", path)?;
        let not_a_transcript = || HistoryError::NotATranscript(path.clone());
        let live = LiveFile::open(&path)?.ok_or_else(not_a_transcript)?;
        let (runtime, format) = recognise(&live)?.ok_or_else(not_a_transcript)?;

        // Where it still lies in its runtime's folder, the files that it continues are near.
        let is_config_dir =
            |it: &&Path| path.strip_prefix(it).is_ok_and(|file| format.owner(file).is_some());
        let config_dir = path.ancestors().find(is_config_dir).unwrap_or(&path).to_owned();
        let id: ConversationId = "loose".parse().map_err(|_| not_a_transcript())?;
        let main = Part { id: id.clone(), file: None, live: Some(live), limit: None };
        let conversation = Conversation { format, token: id, config_dir, vault: PathBuf::new() };
        let view = TranscriptView::on_disk(
            format,
            &conversation.with_bases(&VaultIndex::default(), main)?,
        );

        let scan = view.read()?;
        Ok(Self {
            runtime,
            token: scan.conversation_id.clone(),
            cwd: scan.folder.clone(),
            digest: view.overview(&scan)?,
            is_whole: scan.branch.faults.is_empty() && !scan.lacks_header,
            view,
            scan,
        })
    }

    /// Every message of the live branch, oldest first.
    pub fn messages(&self, sink: impl FnMut(TranscriptMessage) -> io::Result<()>) -> Result<()> {
        self.view.messages(&self.scan.branch, sink)
    }
}

/// The first format to find one of its own records.
fn recognise(live: &LiveFile) -> Result<Option<(&'static str, &'static dyn Transcripts)>> {
    let formats =
        || rig_runtime::all().iter().filter_map(|it| Some((it.name(), it.agent()?.transcripts())));
    let mut lines = live.lines()?;
    while let Some(line) = lines.next()? {
        let is_own = |format| {
            parse_line(format, line).is_some_and(|it| it.is_header() || it.message().is_some())
        };
        if let Some(found) = formats().find(|(_, format)| is_own(*format)) {
            return Ok(Some(found));
        }
    }
    Ok(None)
}
