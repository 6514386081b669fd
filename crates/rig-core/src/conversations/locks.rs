//! Keeps others away from a conversation while a command changes what is kept of it.

use rig_home::{Home, Lock};
use rig_model::ConversationId;
use rig_runtime::{Holder, agent_of};
use rig_seat::{SeatError, claim_conversation};
use rig_store::ConversationRecord;

use crate::error::{Error, Result};

/// Reports a vault that stays locked as it would any other command that is still at work.
pub(crate) fn lock_vault(home: &Home, token: &ConversationId) -> Result<Lock> {
    rig_seat::lock_vault(home, token).map_err(|error| match error {
        SeatError::VaultBusy(_) => Error::Busy(format!("copying conversation {token}")),
        error => error.into(),
    })
}

/// Keeps every seat from opening a conversation. `None` if a seat or anyone else has it open.
pub(crate) fn claim(
    home: &Home,
    token: &ConversationId,
    record: Option<&ConversationRecord>,
) -> Result<Option<Lock>> {
    let holder =
        record.and_then(|it| Some(agent_of(&it.runtime)?.holder(&it.location.config_dir, token)));
    let claim = claim_conversation(home, token)?;
    Ok(if matches!(holder, Some(Holder::Process(_))) { None } else { claim })
}
