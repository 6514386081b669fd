//! Removes all that rig keeps of one conversation. Each step can be run again after a kill.

use std::fs;
use std::path::Path;

use rig_api::Forgotten;
use rig_home::{At, crash_point, entries, remove, write_durable};
use rig_model::{ConversationId, SeatState};
use serde_json::{Value, json};

use super::names_in;
use crate::conversations::conversation;
use crate::conversations::locks::{claim, lock_vault};
use crate::conversations::turn_logs::save_turn_logs;
use crate::error::{Error, Result};
use crate::receipts::verify::FORGOTTEN;
use crate::session::Session;
use crate::status::status;

pub(crate) fn forget(session: &Session, token: &ConversationId) -> Result<Forgotten> {
    let (home, store) = (&session.home, &session.store);
    let record = store.conversation(token)?;
    let is_occupant = |seat: &rig_store::SeatRecord| seat.occupant.as_ref() == Some(token);
    if record.is_none()
        && !home.vault(token).exists()
        && !store.seats(None)?.iter().any(is_occupant)
    {
        return Err(Error::ConversationNotFound(token.clone()));
    }
    let _locks =
        store.rigs()?.iter().map(|rig| session.lock(&rig.name)).collect::<Result<Vec<_>, _>>()?;
    // A turn log that was saved later would put the conversation on record again.
    store.rigs()?.iter().try_for_each(|rig| save_turn_logs(session, &rig.name).map(drop))?;
    let _claim = claim(home, token, record.as_ref())?
        .ok_or_else(|| Error::ConversationOpen(token.clone()))?;
    let _vault = lock_vault(home, token)?;

    let mut receipt_count = 0;
    for rig in entries(&home.receipts())? {
        for attempt in entries(&rig)? {
            for folder in entries(&attempt)?.iter().filter(|folder| mentions(folder, token)) {
                scrub(session, folder)?;
                receipt_count += 1;
            }
        }
    }
    let mut occupant_of = Vec::new();
    for seat in status(session, None)?.into_iter().flat_map(|rig| rig.seats) {
        let was_launched_on = seat.record.launch.iter().any(|it| it.purpose.token() == Some(token));
        if was_launched_on || is_occupant(&seat.record) {
            store.delete_launch_notes(seat.address())?;
        }
        if is_occupant(&seat.record) {
            occupant_of.push(seat.address().session_name());
        }
        if is_occupant(&seat.record)
            && matches!(seat.status.state, SeatState::Exited | SeatState::Stopped)
        {
            // A dead pane still shows the conversation.
            let panes = session.tmux.panes()?;
            session.tmux.close(
                panes
                    .iter()
                    .filter(|it| it.is_dead && it.seat == seat.status.canonical_session_name),
            )?;
            remove(&home.seat_run(seat.address()))?;
        }
    }
    crash_point("forget.receipts_scrubbed");
    store.delete_conversation(token)?;
    for rig in store.rigs()? {
        store.repair_roster(&rig.name)?;
    }
    store.replace_backups()?;
    crash_point("forget.backups_replaced");
    // Last, so that a command that is cut short still finds the conversation when it is run again.
    remove(&home.vault(token))?;

    let conversation = record.and_then(|record| conversation(session, &record));
    let files = conversation.iter().flat_map(|it| {
        it.format.files(&it.config_dir, token).into_iter().map(|file| it.config_dir.join(file))
    });
    let warnings = fork_warnings(session, token)?;
    Ok(Forgotten {
        resume_token: token.clone(),
        receipt_count,
        occupant_of,
        remaining_files: files.collect(),
        warnings,
    })
}

/// A packet may describe another conversation than its receipt: the one that a fresh seat replaced.
fn mentions(folder: &Path, token: &ConversationId) -> bool {
    let (in_receipt, in_packet) = (format!("\"{token}\""), format!("Conversation: {token}"));
    let holds =
        |file: &Path, text: &str| fs::read_to_string(file).is_ok_and(|it| it.contains(text));
    let packet = entries(&rig_receipt::packet_path(folder)).unwrap_or_default();
    holds(&rig_receipt::receipt_path(folder), &in_receipt)
        || packet.iter().any(|file| holds(file, &in_packet))
}

/// Leaves the outcome and the checks, and nothing that the agent said, did or showed.
fn scrub(session: &Session, folder: &Path) -> Result<()> {
    let path = rig_receipt::receipt_path(folder);
    let old = fs::read(&path).unwrap_or_default();
    let Ok(Value::Object(mut receipt)) = serde_json::from_slice(&old) else {
        return Ok(remove(folder)?);
    };
    let emptied = json!({
        "caveats": [FORGOTTEN], "detail": "", "argv": [], "boundaries": [], "inFlight": [], "fingerprints": [],
        "pane": null, "packetFiles": {},
    });
    receipt.extend(emptied.as_object().cloned().unwrap_or_default());
    let new = serde_json::to_vec_pretty(&receipt).map_err(Into::into).at("write", &path)?;
    let digest = |bytes: &[u8]| blake3::hash(bytes).to_string();
    session.store.replace_digest(&digest(&old), &digest(&new))?;
    write_durable(&path, &new)?;
    Ok(remove(&rig_receipt::packet_path(folder))?)
}

/// A fork's vault has its own copy of the file that the fork continues.
fn fork_warnings(session: &Session, token: &ConversationId) -> Result<Vec<String>> {
    let (mut warnings, suffix) = (Vec::new(), format!("-{token}.pack"));
    for other in names_in::<ConversationId>(&session.home.vaults())? {
        if names_in::<String>(&session.home.vault(&other))?
            .iter()
            .any(|name| name.ends_with(&suffix))
        {
            warnings.push(format!(
                "conversation {other} is a fork of it, and its copy holds what they share"
            ));
        }
    }
    Ok(warnings)
}
