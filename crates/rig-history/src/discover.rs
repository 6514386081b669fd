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
}

/// The conversations that began in `project` or were moved there, newest first. Reads only the
/// opening of a file, unless it may have been moved there.
pub fn discover(
    format: &dyn Transcripts,
    config_dir: &Path,
    project: &Path,
) -> Vec<FoundConversation> {
    let project = rig_runtime::real_path(project);
    let mut found = BTreeMap::<ConversationId, FoundConversation>::new();
    for file in format.all_files(config_dir) {
        let Some(owner) = format.owner(&file) else { continue };
        let Some(mut this) = read(format, owner.token, config_dir.join(file), &project) else {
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

fn read(
    format: &dyn Transcripts,
    token: ConversationId,
    file: PathBuf,
    project: &Path,
) -> Option<FoundConversation> {
    let mut lines = LiveFile::open(&file).ok()??.lines().ok()?;
    let is_project =
        |folder: &Path| folder == project || folder.canonicalize().is_ok_and(|it| it == project);
    let may_have_moved = format.may_have_moved_to(&file, project);
    let (mut is_here, mut first_prompt, mut length) = (false, None, 0);
    while let Some(line) = lines.next().ok()? {
        length += line.len();
        let Some(record) = parse_line(format, line) else { continue };
        first_prompt = first_prompt.or_else(|| record.prompt().cloned());
        for fact in record.facts {
            match fact {
                Fact::Subagent => return None,
                Fact::Folder(folder) | Fact::MovedTo(folder) if !is_here => {
                    is_here = is_project(&folder);
                    if !is_here && !may_have_moved {
                        return None;
                    }
                }
                _ => {}
            }
        }
        let is_searching = may_have_moved && !is_here;
        if !is_searching && (first_prompt.is_some() || length >= OPENING) {
            break;
        }
    }
    let modified = std::fs::metadata(&file).ok()?.modified().ok()?.try_into().ok()?;
    is_here.then_some(FoundConversation { token, file, modified, first_prompt })
}
