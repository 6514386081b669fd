//! What lets a person look at a team, stop it and tidy up while the disk is full.

use std::collections::BTreeSet;
use std::path::Path;

use rig_home::{RESERVE_BYTES, free_space, is_short_of_room, may_be_disk_full};

use crate::error::Error;
use crate::session::Session;

/// Refills the reserve, unless that would take the last room from the seats.
pub(crate) fn keep_reserve(session: &Session) {
    if free_space(session.home.root()).is_ok_and(|free| free >= 2 * RESERVE_BYTES)
        && !is_short_of_room(session.home.root())
        && let Err(error) = session.home.refill_reserve()
    {
        tracing::warn!(%error, "the reserve was not refilled");
    }
}

/// Whether this error is the work of a full disk, and not of a read-only one.
pub(crate) fn is_out_of_room(session: &Session, error: &Error) -> bool {
    may_be_disk_full(error) && is_short_of_room(session.home.root())
}

/// A warning if `RIG_HOME`, or a folder in which a runtime keeps conversations, has no room.
pub(crate) fn full_disk_warning<'a>(
    session: &'a Session,
    config_dirs: impl Iterator<Item = &'a Path>,
) -> Option<String> {
    let mut folders = [session.home.root()].into_iter().chain(BTreeSet::from_iter(config_dirs));
    let full = folders.find(|folder| is_short_of_room(folder))?;
    Some(format!(
        "the disk that holds {} is full, so new turns may be lost; free some space",
        full.display()
    ))
}
