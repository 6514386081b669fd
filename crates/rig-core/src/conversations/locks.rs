//! Keeps others away from a conversation while a command changes what is kept of it.

use std::time::Duration;

use rig_history::HistoryBaseline;
use rig_home::{Home, Lock};
use rig_model::ConversationId;
use rig_runtime::Holder;
use rig_store::{ConversationRecord, Store};

use crate::error::{Error, Result};
use crate::runtimes::agent_of;

/// Long enough for the first copy of a very large transcript.
pub(crate) const LOCK_TIMEOUT: Duration = Duration::from_secs(120);

pub(crate) fn lock_vault(home: &Home, token: &ConversationId) -> Result<Lock> {
    Lock::acquire(&home.vault_lock(token), LOCK_TIMEOUT)?
        .ok_or_else(|| Error::Busy(format!("copying conversation {token}")))
}

pub(crate) fn save_baseline(
    store: &Store,
    token: &ConversationId,
    baseline: &HistoryBaseline,
) -> Result<()> {
    let divergence = baseline.divergence();
    Ok(store.set_baseline(
        token,
        baseline,
        baseline.totals(),
        baseline.main_file(),
        divergence.as_deref(),
    )?)
}

/// Keeps every seat from opening a conversation. `None` if a seat or anyone else has it open.
pub(crate) fn claim(
    home: &Home,
    token: &ConversationId,
    record: Option<&ConversationRecord>,
) -> Result<Option<Lock>> {
    let holder =
        record.and_then(|it| Some(agent_of(&it.runtime)?.holder(&it.place.config_dir, token)));
    let claim = Lock::acquire(&home.conversation_lock(token), Duration::ZERO)?;
    Ok(claim.filter(|_| !matches!(holder, Some(Holder::Process(_)))))
}
