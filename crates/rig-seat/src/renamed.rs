//! Former names, until their callers have moved to the new ones.

use std::path::Path;

use rig_history::{Baseline, Conversation, HistoryError};
use rig_home::{DiskError, Home};
use rig_model::{File, Token};
use rig_store::{FileMark, Store};

use crate::{LaunchFile, RunDir, SeatError};

#[deprecated(note = "LaunchEnd")]
pub type Ending = crate::LaunchEnd;
#[deprecated(note = "UnsavedTurns")]
pub type Unsaved = crate::UnsavedTurns;
#[deprecated(note = "GIT_TIMEOUT")]
pub const GIT_PATIENCE: std::time::Duration = crate::GIT_TIMEOUT;

#[deprecated(note = "update_vault")]
pub fn amend<T>(
    home: &Home,
    store: &Store,
    token: &Token,
    change: impl FnOnce(&mut Baseline) -> Result<T, HistoryError>,
) -> Result<(T, Baseline), SeatError> {
    crate::update_vault(home, store, token, change)
}

#[deprecated(note = "record_conversation")]
pub fn record(home: &Home, store: &Store, it: Conversation) -> Result<Baseline, SeatError> {
    crate::record_conversation(home, store, it)
}

#[deprecated(note = "hash_file")]
pub fn file_mark(path: &Path, known: Option<&FileMark>) -> Option<FileMark> {
    crate::hash_file(path, known)
}

#[deprecated(note = "git_command")]
pub fn git(root: &Path) -> std::process::Command {
    crate::git_command(root)
}

impl RunDir {
    #[deprecated(note = "wake_courier")]
    pub fn nudge(&self) {
        self.wake_courier();
    }

    #[deprecated(note = "prepare")]
    pub fn lay_out(
        &self,
        launch: &LaunchFile,
        files: &[File],
        context: Option<&str>,
    ) -> Result<(), DiskError> {
        self.prepare(launch, files, context)
    }
}
