//! A conversation, and the files that it consists of.

use rig_model::ConversationId;
use rig_runtime::Transcripts;
use std::path::{Path, PathBuf};

use crate::file::live::LiveFile;

#[derive(Clone)]
pub struct Conversation {
    pub format: &'static dyn Transcripts,
    pub token: ConversationId,
    /// The runtime's config folder.
    pub config_dir: PathBuf,
    /// This conversation's own folder in the vault.
    pub vault: PathBuf,
}

/// One of the files that the runtime loads.
#[derive(Debug, Clone)]
pub(crate) struct Part {
    pub(crate) id: ConversationId,
    /// Its path, or its last known path, relative to the config folder. `None` if it was never
    /// seen.
    pub(crate) file: Option<PathBuf>,
    pub(crate) live: Option<LiveFile>,
    /// How many of its bytes a later part builds on. `None` for the main part.
    pub(crate) limit: Option<u64>,
}

impl Part {
    pub(crate) fn name(&self) -> String {
        match self.file.as_deref().and_then(Path::file_name) {
            Some(name) => name.to_string_lossy().into_owned(),
            None => format!("the file of {}", self.id),
        }
    }
}

impl Conversation {
    pub(crate) fn owns(&self, file: &Path) -> bool {
        self.format.owner(file).is_some_and(|owner| owner.token == self.token)
    }
}
