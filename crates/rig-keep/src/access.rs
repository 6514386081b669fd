//! The ways to vaults and scratch space that every command here shares.

use std::os::unix::fs::PermissionsExt;
use std::time::Duration;

use rig_history::Baseline;
use rig_home::{At, Home, Lock};
use rig_model::Token;
use rig_runtime::Holder;
use rig_store::{ConversationRecord, Store};

use crate::{KeepError, Result};

/// A private folder among the system's temporary ones, which goes when it is dropped.
pub(crate) fn scratch(prefix: &str) -> Result<tempfile::TempDir> {
    let (parent, private) = (std::env::temp_dir(), std::fs::Permissions::from_mode(0o700));
    let made = tempfile::Builder::new().prefix(prefix).permissions(private).tempdir_in(&parent);
    Ok(made.at("write in", &parent)?)
}

/// Long enough for the first copy of a very large transcript.
pub(crate) const LOCK_PATIENCE: Duration = Duration::from_secs(120);

pub(crate) fn lock_vault(home: &Home, token: &Token) -> Result<Lock> {
    Lock::acquire(&home.vault_lock(token), LOCK_PATIENCE)?
        .ok_or_else(|| KeepError::Busy(format!("copying conversation {token}")))
}

pub(crate) fn save_baseline(store: &Store, token: &Token, baseline: &Baseline) -> Result<()> {
    let divergence = baseline.divergence();
    Ok(store.set_baseline(
        token,
        baseline,
        baseline.tally(),
        baseline.main_file(),
        divergence.as_deref(),
    )?)
}

/// Keeps every seat from opening a conversation. `None` if a seat or anyone else has it open.
pub(crate) fn claim(
    home: &Home,
    token: &Token,
    record: Option<&ConversationRecord>,
) -> Result<Option<Lock>> {
    let holder = record
        .and_then(|it| Some(rig_core::agent_of(&it.runtime)?.holder(&it.place.config_dir, token)));
    let claim = Lock::acquire(&home.conversation_lock(token), Duration::ZERO)?;
    Ok(claim.filter(|_| !matches!(holder, Some(Holder::Process(_)))))
}
