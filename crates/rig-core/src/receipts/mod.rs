//! Listing attempts, and showing their receipts.

pub(crate) mod packets;
pub(crate) mod verify;

use std::path::PathBuf;

use rig_api::{
    AttemptState, AttemptSummary, ListAttempts, ReceiptSummary, ShowReceipt, ShownReceipt,
};
use rig_host::process;
use rig_model::{Address, AttemptId, Presence};
use rig_seat::is_hidden_holder;
use rig_store::{AttemptRecord, ReceiptRecord, SeatRecord};

use crate::error::{Error, Result};
use crate::redaction::callers_redactor;
use crate::session::Session;

/// The newest attempts of one rig or of all, newest first.
pub(crate) fn attempts(
    session: &Session,
    request: ListAttempts,
) -> Result<Vec<AttemptSummary>, Error> {
    let (only, limit) = (session.chosen_rig(request.rig.as_deref())?, request.limit);
    let mut attempts = Vec::new();
    for rig in
        session.rigs()?.iter().filter(|rig| only.as_ref().is_none_or(|only| *only == rig.name))
    {
        attempts.extend(session.store.attempts(&rig.name, limit)?);
    }
    attempts.sort_by_key(|attempt| std::cmp::Reverse(attempt.id));
    attempts
        .into_iter()
        .take(limit as usize)
        .map(|attempt| summarise_attempt(session, attempt))
        .collect()
}

fn summarise_attempt(session: &Session, attempt: AttemptRecord) -> Result<AttemptSummary, Error> {
    let is_hidden = || {
        is_hidden_holder(&attempt.process, &session.home.rig_lock(&attempt.rig))
            && session
                .store
                .attempts(&attempt.rig, 1)
                .is_ok_and(|newest| newest.iter().any(|it| it.id == attempt.id))
    };
    let state = match (attempt.finished_at, process::presence(&attempt.process)) {
        (Some(_), _) => AttemptState::Finished,
        (None, Presence::Gone) if !is_hidden() => AttemptState::Interrupted,
        (None, _) => AttemptState::Running,
    };
    let summarise = |receipt: ReceiptRecord| {
        let folder =
            session.home.seat_attempt(&Address::new(&attempt.rig, &receipt.seat), attempt.id);
        let ReceiptRecord { seat: logical_id, status, reason, token: resume_token, .. } = receipt;
        ReceiptSummary {
            logical_id,
            status,
            reason,
            resume_token,
            receipt_path: rig_receipt::receipt_path(&folder),
        }
    };
    Ok(AttemptSummary {
        nodes: session.store.receipts(attempt.id)?.into_iter().map(summarise).collect(),
        attempt_id: attempt.id,
        rig_name: attempt.rig,
        state,
        started_at: attempt.started_at,
        snapshot_id: attempt.snapshot,
        rig_result: attempt.result,
    })
}

/// The seat's receipt from one attempt, or else of its current outcome.
pub(crate) fn receipt(session: &Session, request: ShowReceipt) -> Result<ShownReceipt, Error> {
    let folder = receipt_folder(session, &session.seat(&request.seat)?, request.attempt)?;
    let mut receipt = rig_receipt::read_receipt(&folder)?;
    let mut reconciliations = rig_receipt::read_reconciliations(&folder)?;
    // It may quote a value that became a secret only after it was written.
    let redactor = callers_redactor(session)?;
    receipt.redact(redactor);
    reconciliations.iter_mut().for_each(|later| later.redact(redactor));
    Ok(ShownReceipt { receipt, reconciliations })
}

/// The folder of the seat's receipt and packet from one attempt, or else of its current outcome.
fn receipt_folder(
    session: &Session,
    seat: &SeatRecord,
    attempt: Option<AttemptId>,
) -> Result<PathBuf, Error> {
    let chosen = attempt.or(seat.outcome.as_ref().map(|recorded| recorded.attempt));
    let folder = chosen
        .map(|attempt| session.home.seat_attempt(&seat.address, attempt))
        .filter(|folder| folder.exists());
    folder.ok_or_else(|| Error::NoReceipt { address: seat.address.clone(), attempt })
}
