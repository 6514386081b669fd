//! The key that seals secrets and stored variables.

use rig_home::Key;

use crate::error::{Error, Result};
use crate::session::Session;

/// The key, made on first use. Once anything is sealed, a missing or different key is an error.
pub(crate) fn key(session: &Session) -> Result<Key, Error> {
    let Some(sealed) = session.store.any_sealed()? else {
        return Ok(Key::load_or_create(&session.home)?);
    };
    let key = Key::load(&session.home)?;
    key.open::<serde::de::IgnoredAny>(&sealed)?;
    Ok(key)
}

/// A key is required only once the database holds something sealed. Before that, an existing key is
/// still returned, since it may open the launch files of running seats.
pub(super) fn key_in_use(session: &Session) -> Result<Option<Key>, Error> {
    let key = Key::load(&session.home);
    Ok(if session.store.any_sealed()?.is_some() { Some(key?) } else { key.ok() })
}
