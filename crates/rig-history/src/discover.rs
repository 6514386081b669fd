//! Lists the conversations that a runtime has for a project, whether or not `rig` knows them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use rig_model::ConversationId;
use rig_runtime::{Fact, Transcripts};

use crate::file::lines::parse_line;
use crate::file::live::LiveFile;

/// A file with no prompt in this many bytes is listed without one.
const OPENING: usize = 4 << 20;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct FoundConversation {
    pub token: ConversationId,
    /// Absolute.
    pub file: PathBuf,
    pub modified: jiff::Timestamp,
    pub first_prompt: Option<rig_model::AgentText>,
    pub cwd: PathBuf,
}

/// The conversations begun in `project`, newest first. Reads only the opening of each file.
pub fn discover(
    format: &dyn Transcripts,
    config_dir: &Path,
    project: &Path,
) -> Vec<FoundConversation> {
    let project = project.canonicalize().unwrap_or_else(|_| project.to_owned());
    let mut found = BTreeMap::<ConversationId, FoundConversation>::new();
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
    token: ConversationId,
    file: PathBuf,
    project: &Path,
) -> Option<FoundConversation> {
    let mut lines = LiveFile::open(&file).ok()??.lines().ok()?;
    let (mut cwd, mut first_prompt, mut length) = (None, None, 0);
    while first_prompt.is_none()
        && length < OPENING
        && let Some(line) = lines.next().ok()?
    {
        length += line.len();
        let Some(record) = parse_line(format, line) else { continue };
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
    Some(FoundConversation { token, file, modified, first_prompt, cwd: cwd? })
}
