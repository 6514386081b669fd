//! Checks that old receipts are unedited, and that the vault still holds what they describe.

use std::collections::BTreeMap;
use std::path::Path;

use rig_api::{Verification, VerifiedReceipt, VerifyReceipts};
use rig_model::{Address, ConversationId, Fingerprint};

use crate::conversations::conversation;
use crate::error::{Error, Result};
use crate::session::Session;

/// The caveat by which `rig state forget` marks a receipt.
pub(crate) const FORGOTTEN: &str =
    "forgotten: its packet and all that it quoted were removed on request";

/// What the vault said of each set of fingerprints, since many receipts share one.
type Answers = BTreeMap<(ConversationId, Vec<String>), Option<String>>;

/// Every receipt on record that matches what is given.
pub(crate) fn verify_receipts(
    session: &Session,
    request: VerifyReceipts,
) -> Result<Verification, Error> {
    let (chosen, only) = (request.rig.as_deref(), request.attempt);
    let address =
        request.seat.map(|seat| session.find_seat(&seat, chosen)).transpose()?.map(|it| it.address);
    let chosen = session.chosen_rig(chosen)?;
    let rig = chosen.as_ref().or(address.as_ref().map(|it| &it.rig));
    let seat = address.as_ref().map(|it| &it.seat);
    let (mut receipts, mut answers) = (Vec::new(), Answers::new());
    for record in session.rigs()?.iter().filter(|it| rig.is_none_or(|rig| *rig == it.name)) {
        for attempt in session
            .store
            .attempts(&record.name, u32::MAX)?
            .iter()
            .filter(|it| only.is_none_or(|id| id == it.id))
        {
            for receipt in session
                .store
                .receipts(attempt.id)?
                .into_iter()
                .filter(|it| seat.is_none_or(|seat| *seat == it.seat))
            {
                let folder = session
                    .home
                    .seat_attempt(&Address::new(&attempt.rig, &receipt.seat), attempt.id);
                let problems = problems_of(session, &folder, &receipt.digest, &mut answers)?;
                let is_marked = |it: rig_model::receipt::Receipt| it.caveats == [FORGOTTEN];
                receipts.push(VerifiedReceipt {
                    forgotten: problems.is_empty()
                        && rig_receipt::read_receipt(&folder).is_ok_and(is_marked),
                    attempt_id: attempt.id,
                    rig_name: attempt.rig.clone(),
                    logical_id: receipt.seat,
                    problems,
                });
            }
        }
    }
    if receipts.is_empty() && (seat.is_some() || only.is_some()) {
        return Err(Error::bad_choice(
            "no receipt matches that",
            "`rig receipt list` lists what there is.",
        ));
    }
    Ok(Verification { valid: receipts.iter().all(|it| it.problems.is_empty()), receipts })
}

fn problems_of(
    session: &Session,
    folder: &Path,
    digest: &str,
    answers: &mut Answers,
) -> Result<Vec<String>, Error> {
    let tampering = rig_receipt::verify(folder, digest)?;
    if !tampering.is_empty() {
        return Ok(tampering.iter().map(|it| format!("{}: {}", it.file, it.change)).collect());
    }
    let receipt = rig_receipt::read_receipt(folder)?;
    let Some(token) = receipt.resume_token.filter(|_| !receipt.fingerprints.is_empty()) else {
        return Ok(Vec::new());
    };
    let key = (token, receipt.fingerprints.iter().map(|it| it.hash.clone()).collect());
    if !answers.contains_key(&key) {
        answers.insert(key.clone(), ask_vault(session, &key.0, &receipt.fingerprints)?);
    }
    Ok(answers.get(&key).cloned().flatten().into_iter().collect())
}

fn ask_vault(
    session: &Session,
    token: &ConversationId,
    fingerprints: &[Fingerprint],
) -> Result<Option<String>, Error> {
    let Some(conversation) =
        session.store.conversation(token)?.and_then(|record| conversation(session, &record))
    else {
        return Ok(Some(format!("conversation {token} is no longer in the vault")));
    };
    Ok(match conversation.vault_holds(fingerprints) {
        Ok(true) => None,
        Ok(false) => Some(format!(
            "the vault does not hold the bytes of conversation {token} that it describes"
        )),
        Err(error) => Some(error.to_string()),
    })
}
