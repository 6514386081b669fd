//! Joins the vault to the database: bytes reach the vault first, then their baseline is committed.

use std::path::Path;
use std::time::Duration;

use rig_history::{Baseline, Conversation, HistoryError, Recorder};
use rig_home::{Home, Lock, crash_point};
use rig_model::{Address, Token};
use rig_runtime::Agent;
use rig_store::{EventKind, NewEvent, Store, StoreError};

use crate::SeatError;

/// Long enough for another process to finish the first copy of a very large transcript.
const VAULT_PATIENCE: Duration = Duration::from_secs(120);

pub fn conversation(
    home: &Home,
    agent: &dyn Agent,
    token: &Token,
    config_dir: &Path,
) -> Conversation {
    Conversation {
        format: agent.transcripts(),
        token: token.clone(),
        config_dir: config_dir.to_owned(),
        vault: home.vault(token),
    }
}

pub(crate) fn lock_vault(home: &Home, token: &Token) -> Result<Lock, SeatError> {
    Lock::acquire(&home.vault_lock(token), VAULT_PATIENCE)?
        .ok_or_else(|| SeatError::VaultBusy(token.clone()))
}

pub(crate) fn save(store: &Store, token: &Token, baseline: &Baseline) -> Result<(), StoreError> {
    crash_point("baseline.unsaved");
    let (main_file, divergence) = (baseline.main_file(), baseline.divergence());
    store.set_baseline(token, baseline, baseline.tally(), main_file, divergence.as_deref())
}

/// Makes a conversation that is on record the seat's occupant, and journals the change.
pub fn occupy(store: &Store, address: &Address, token: &Token) -> Result<(), StoreError> {
    crash_point("occupant.unsaved");
    store.transaction(|| {
        let before = store.seat(address)?.and_then(|seat| seat.occupant);
        store.set_occupant(address, token)?;
        let Some(before) = before.filter(|before| before != token) else { return Ok(()) };
        let detail = format!("from conversation {before} to {token}");
        store.journal(NewEvent::of_seat(EventKind::OccupantChanged, address, None, &detail))
    })
}

/// Lets `change` write to a conversation's vault or files, and stores the baseline that it leaves.
pub fn amend<T>(
    home: &Home,
    store: &Store,
    token: &Token,
    change: impl FnOnce(&mut Baseline) -> Result<T, HistoryError>,
) -> Result<(T, Baseline), SeatError> {
    let _lock = lock_vault(home, token)?;
    let before: Baseline = store.baseline(token)?;
    let mut baseline = before.clone();
    let value = change(&mut baseline)?;
    if baseline != before {
        save(store, token, &baseline)?;
    }
    Ok((value, baseline))
}

/// Copies a conversation's new bytes into the vault.
pub fn record(
    home: &Home,
    store: &Store,
    conversation: Conversation,
) -> Result<Baseline, SeatError> {
    let token = conversation.token.clone();
    let mut recorder = Recorder::new(conversation);
    amend(home, store, &token, |baseline| recorder.record(baseline)).map(|(_, baseline)| baseline)
}
