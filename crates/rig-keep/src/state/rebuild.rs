//! Makes rebuildable state again from the vault, after recovering the database if it is broken.

use rig_core::Orchestrator;
use rig_history::{Baseline, Condition};
use rig_home::{Home, Lock};
use rig_store::ConversationRecord;
use rig_store::upkeep::{Health, health};
use schemars::JsonSchema;
use serde::Serialize;

use super::recover::{Recovery, recover};
use super::{Finding, check_state};
use crate::{KeepError, LOCK_PATIENCE, Result, claim, lock_vault, save_baseline};

#[derive(Debug, Clone, Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Rebuilt {
    /// Null if the database was sound.
    pub recovery: Option<Recovery>,
    /// The conversations whose index and counts were made again.
    pub conversation_count: usize,
    /// What `rig state check` still finds.
    pub findings: Vec<Finding>,
}

pub fn rebuild(home: &Home) -> Result<Rebuilt> {
    if health(home)? == Health::Unused {
        return Ok(Rebuilt::default());
    }
    let _lock = Lock::acquire(&home.lock("rebuild"), LOCK_PATIENCE)?
        .ok_or_else(|| KeepError::Busy("rebuilding the state".to_owned()))?;
    // Asked again, since another command may have recovered it meanwhile.
    let recovery = match health(home)? {
        Health::Broken(cause) => Some(recover(home, cause)?),
        Health::Sound | Health::Unused => None,
    };
    let rigs = Orchestrator::open(home.clone())?;
    rigs.store.mend_spare()?;
    let mut conversation_count = 0;
    for record in rigs.store.conversations()? {
        conversation_count += usize::from(reindex(&rigs, &record)?);
    }
    for rig in rigs.store.rigs()? {
        let _lock = rigs.lock(&rig.name)?;
        rigs.store.mend_roster(&rig.name)?;
    }
    if recovery.is_some() {
        rigs.store.back_up()?;
    }
    Ok(Rebuilt { recovery, conversation_count, findings: check_state(home)?.findings })
}

/// False where the vault is damaged and cannot be made anew. The old baseline then stays, since
/// it is what shows that messages are missing.
fn reindex(rigs: &Orchestrator, record: &ConversationRecord) -> Result<bool> {
    let (token, Some(conversation)) = (&record.token, rigs.conversation(record)) else {
        return Ok(false);
    };
    let _lock = lock_vault(&rigs.home, token)?;
    let mut baseline: Baseline = rigs.store.baseline(token).unwrap_or_default();
    if conversation.verify_vault(&baseline).is_ok() {
        baseline = conversation.rebuild()?;
    } else if let Some(_claim) = claim(&rigs.home, token, Some(record))?
        && conversation.check(&baseline).is_ok_and(|it| it.condition == Condition::Intact)
    {
        conversation.repair(&mut baseline)?;
    } else {
        return Ok(false);
    }
    save_baseline(&rigs.store, token, &baseline).map(|()| true)
}
