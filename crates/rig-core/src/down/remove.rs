//! Removing a seat for good.

use rig_api::{Remove, RemoveReport};
use rig_home::remove_tree;
use rig_model::Address;
use rig_store::{EventKind, NewEvent};

use super::refuse_from_inside;
use crate::conversations::turn_logs::save_turn_logs;
use crate::error::{Error, Result};
use crate::liveness::look_up_one_settled;
use crate::mail::bounce_mail;
use crate::queue::restores::orphan_work;
use crate::redaction::redact_for_caller;
use crate::session::Session;
use crate::stop::stop;
use crate::up::is_in_spec_file;
use crate::worktree::release_worktree;

/// Stops and forgets a seat that its spec no longer has. Its conversation stays in the vault.
pub(crate) fn remove_seat(session: &Session, address: &Address) -> Result<RemoveReport, Error> {
    let _lock = session.lock(&address.rig)?;
    let seat = session.existing_seat(address)?;
    if !seat.is_dropped && is_in_spec_file(session, address)? {
        return Err(Error::SeatInSpec(address.clone()));
    }
    let seen = look_up_one_settled(session, &seat)?;
    refuse_from_inside(std::slice::from_ref(&seen), &format!("{address} cannot be removed"))?;
    stop(session, &[(&seat, &seen)])?;
    session.tmux.close(&seen.pane)?;
    save_turn_logs(session, &address.rig)?;
    let resume_token = session.existing_seat(address)?.occupant;
    let mut warnings: Vec<_> = release_worktree(session, address).err().into_iter().collect();
    warnings.extend(session.store.transaction(|| {
        let mut lost = bounce_mail(session, address)?;
        session.store.delete_seat(address)?;
        session.store.journal(NewEvent::of_seat(
            EventKind::SeatRemoved,
            address,
            None,
            "by `rig remove`",
        ))?;
        lost.extend(orphan_work(session, address)?);
        redact_for_caller(session, &mut lost)?;
        Ok::<_, Error>(lost)
    })?);
    remove_tree(&session.home.seat_run(address))?;
    Ok(RemoveReport {
        rig_name: address.rig.clone(),
        logical_id: address.seat.clone(),
        resume_token,
        warnings,
    })
}

pub(crate) fn remove_on_request(session: &Session, request: Remove) -> Result<RemoveReport, Error> {
    remove_seat(session, &session.seat(&request.seat)?.address)
}
