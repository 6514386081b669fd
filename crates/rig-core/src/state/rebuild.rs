//! Makes rebuildable state again from the vault, after recovering the database if it is broken.

use std::time::Duration;

use rig_api::Rebuilt;
use rig_history::{HistoryBaseline, HistoryCondition};
use rig_home::{Home, Lock};
use rig_store::upkeep::{DatabaseHealth, health};
use rig_store::{ConversationRecord, Store};

use super::check::check_state;
use super::recover::recover;
use crate::conversations::conversation;
use crate::conversations::locks::{claim, lock_vault};
use crate::error::{Error, Result};
use crate::session::Session;

/// Another rebuild may have very large vaults to read.
const REBUILD_LOCK_TIMEOUT: Duration = Duration::from_secs(120);

pub(crate) fn rebuild(home: &Home) -> Result<Rebuilt> {
    if health(home)? == DatabaseHealth::Unused {
        return Ok(Rebuilt::default());
    }
    let _lock = Lock::acquire(&home.lock("rebuild"), REBUILD_LOCK_TIMEOUT)?
        .ok_or_else(|| Error::Busy("rebuilding the state".to_owned()))?;
    // Asked again, since another command may have recovered it meanwhile.
    let recovery = match health(home)? {
        DatabaseHealth::Broken(cause) => Some(recover(home, cause)?),
        DatabaseHealth::Sound | DatabaseHealth::Unused => None,
    };
    let session = Session::for_operator(home, Store::open(home)?);
    session.store.repair_spare()?;
    let mut conversation_count = 0;
    for record in session.store.conversations()? {
        conversation_count += usize::from(reindex(&session, &record)?);
    }
    for rig in session.store.rigs()? {
        let _lock = session.lock(&rig.name)?;
        session.store.repair_roster(&rig.name)?;
    }
    if recovery.is_some() {
        session.store.back_up()?;
    }
    Ok(Rebuilt { recovery, conversation_count, findings: check_state(home)?.findings })
}

/// False where the vault is damaged and cannot be made anew. The old baseline then stays, since
/// it is what shows that messages are missing.
fn reindex(session: &Session, record: &ConversationRecord) -> Result<bool> {
    let (token, Some(conversation)) = (&record.token, conversation(session, record)) else {
        return Ok(false);
    };
    let _lock = lock_vault(&session.home, token)?;
    let mut baseline: HistoryBaseline = session.store.baseline(token).unwrap_or_default();
    if conversation.verify_vault(&baseline).is_ok() {
        baseline = conversation.rebuild_baseline()?;
    } else if let Some(_claim) = claim(&session.home, token, Some(record))?
        && conversation.check(&baseline).is_ok_and(|it| it.condition == HistoryCondition::Intact)
    {
        conversation.repair(&mut baseline)?;
    } else {
        return Ok(false);
    }
    rig_seat::save_baseline(&session.store, token, &baseline)?;
    Ok(true)
}
