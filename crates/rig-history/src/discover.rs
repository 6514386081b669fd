//! Conversations that `rig` has no record of: those of a project, and a file named by hand.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use rig_home::At;
use rig_model::{Digest, Message, Token};
use rig_runtime::{Fact, Transcripts};

use crate::conversation::Part;
use crate::lineage::Lineage;
use crate::lines::{LiveFile, parse};
use crate::reading::Reading;
use crate::vault::Ledger;
use crate::{Conversation, HistoryError, Result};

/// A file with no prompt in this many bytes is listed without one.
const OPENING: usize = 4 << 20;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Discovered {
    pub token: Token,
    /// Absolute.
    pub file: PathBuf,
    pub modified: jiff::Timestamp,
    pub first_prompt: Option<rig_model::AgentText>,
    pub cwd: PathBuf,
}

/// The conversations begun in `project`, newest first. Reads only the opening of each file.
pub fn discover(format: &dyn Transcripts, config_dir: &Path, project: &Path) -> Vec<Discovered> {
    let project = project.canonicalize().unwrap_or_else(|_| project.to_owned());
    let mut found = BTreeMap::<Token, Discovered>::new();
    for file in format.project_files(config_dir, &project) {
        let Some(owner) = format.owner(&file) else { continue };
        let Some(mut this) = opening(format, owner.token, config_dir.join(file), &project) else {
            continue;
        };
        if let Some(earlier) = found.remove(&this.token) {
            this.first_prompt = earlier.first_prompt.or(this.first_prompt);
            this.modified = this.modified.max(earlier.modified);
        }
        found.insert(this.token.clone(), this);
    }
    let mut found: Vec<_> = found.into_values().collect();
    found.sort_by_key(|it| std::cmp::Reverse(it.modified));
    found
}

fn opening(
    format: &dyn Transcripts,
    token: Token,
    file: PathBuf,
    project: &Path,
) -> Option<Discovered> {
    let mut lines = LiveFile::open(&file).ok()??.lines().ok()?;
    let (mut cwd, mut first_prompt, mut length) = (None, None, 0);
    while first_prompt.is_none()
        && length < OPENING
        && let Some(line) = lines.next().ok()?
    {
        length += line.len();
        let Some(record) = parse(format, line) else { continue };
        first_prompt = record.prompt().cloned();
        for fact in record.facts {
            match fact {
                Fact::Subagent => return None,
                Fact::Folder(folder) if cwd.is_none() => {
                    if folder != project && folder.canonicalize().ok()? != project {
                        return None;
                    }
                    cwd = Some(folder);
                }
                _ => {}
            }
        }
    }
    let modified = std::fs::metadata(&file).ok()?.modified().ok()?.try_into().ok()?;
    Some(Discovered { token, file, modified, first_prompt, cwd: cwd? })
}

/// A transcript at any path, under any name.
pub struct LooseFile {
    /// The name of the runtime whose format it has.
    pub runtime: &'static str,
    pub token: Option<Token>,
    pub cwd: Option<PathBuf>,
    pub digest: Digest,
    /// Whether the chain is unbroken and every file that it continues was found.
    pub is_whole: bool,
    lineage: Lineage,
    reading: Reading,
}

impl LooseFile {
    pub fn open(path: &Path) -> Result<Self> {
        let path = path.canonicalize().at("open", path)?;
        let stranger = || HistoryError::NotATranscript(path.clone());
        let live = LiveFile::open(&path)?.ok_or_else(stranger)?;
        let (runtime, format) = recognise(&live)?.ok_or_else(stranger)?;

        // Where it still lies in its runtime's folder, the files that it continues are near.
        let is_config_dir =
            |it: &&Path| path.strip_prefix(it).is_ok_and(|file| format.owner(file).is_some());
        let config_dir = path.ancestors().find(is_config_dir).unwrap_or(&path).to_owned();
        let token: Token = "loose".parse().map_err(|_| stranger())?;
        let main = Part { id: token.clone(), file: None, live: Some(live), limit: None };
        let conversation = Conversation { format, token, config_dir, vault: PathBuf::new() };
        let lineage = Lineage::on_disk(format, &conversation.with_bases(&Ledger::default(), main)?);

        let reading = lineage.read()?;
        Ok(Self {
            runtime,
            token: reading.token.clone(),
            cwd: reading.folder.clone(),
            digest: lineage.digest(&reading)?,
            is_whole: reading.branch.faults.is_empty() && !reading.lacks_header,
            lineage,
            reading,
        })
    }

    /// Every message of the live branch, oldest first.
    pub fn messages(&self, sink: impl FnMut(Message) -> io::Result<()>) -> Result<()> {
        self.lineage.messages(&self.reading.branch, sink)
    }
}

/// The first format to find one of its own records.
fn recognise(live: &LiveFile) -> Result<Option<(&'static str, &'static dyn Transcripts)>> {
    let formats =
        || rig_runtime::all().iter().filter_map(|it| Some((it.name(), it.agent()?.transcripts())));
    let mut lines = live.lines()?;
    while let Some(line) = lines.next()? {
        let is_own =
            |format| parse(format, line).is_some_and(|it| it.is_header() || it.message().is_some());
        if let Some(found) = formats().find(|(_, format)| is_own(*format)) {
            return Ok(Some(found));
        }
    }
    Ok(None)
}
