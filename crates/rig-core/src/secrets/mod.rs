//! Named secrets. No function here gives a value back.

mod error;

use jiff::Timestamp;
use rig_api::{ChangedSecret, Secret, SecretValue, SecretsReset, SetSecret};
use rig_home::{At, Key, crash_point};
use rig_model::{ErrorCode, Explain, closest_name};

use self::error::{LONGEST_NAME, SecretError};
use crate::environment::{key, retire_secret};
use crate::error::{Error, Result};
use crate::session::Session;

/// Checks the name, and gives the key that would seal its value.
pub(crate) fn prepare_secret(session: &Session, name: &str) -> Result<Key, Error> {
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || "_-.".contains(c);
    if !(1..=LONGEST_NAME).contains(&name.len()) || !name.chars().all(is_allowed) {
        // What follows a `=` is most likely the value.
        let shown =
            name.split_once('=').map_or_else(|| name.to_owned(), |(name, _)| format!("{name}=…"));
        return Err(SecretError::BadName(shown).into());
    }
    key(session)
}

pub(crate) fn set_secret(session: &Session, request: SetSecret) -> Result<ChangedSecret, Error> {
    let name = &request.name;
    let key = prepare_secret(session, name)?;
    let value = value_of(request.value.0)?;
    let existed = names(session)?.iter().any(|known| known == name);
    session.store.transaction(|| {
        retire_secret(session, name, &key)?;
        Ok::<_, Error>(session.store.set_secret(name, &key.seal(&value)?)?)
    })?;
    crash_point("secret.set");
    changed(session, name, existed)
}

pub(crate) fn list_secrets(session: &Session) -> Result<Vec<Secret>, Error> {
    let describe = |(name, _, set_at): (String, _, _)| {
        Ok(Secret { used_by: users(session, &name)?, name, set_at })
    };
    session.store.secrets()?.into_iter().map(describe).collect()
}

pub(crate) fn remove_secret(session: &Session, name: &str) -> Result<ChangedSecret, Error> {
    let existed = session.store.transaction(|| {
        match session.store.any_sealed()?.map(|_| key(session)) {
            Some(Ok(key)) => retire_secret(session, name, &key)?,
            Some(Err(error)) if !error.has_code(ErrorCode::KeyLost) => return Err(error),
            // Without its key the value cannot be read, and so cannot be kept to be hidden.
            _ => {}
        }
        Ok::<_, Error>(session.store.delete_secret(name)?)
    })?;
    if !existed {
        let nearest =
            closest_name(name, names(session)?.iter().map(String::as_str)).map(str::to_owned);
        return Err(SecretError::NotFound { name: name.to_owned(), nearest }.into());
    }
    crash_point("secret.removed");
    changed(session, name, true)
}

/// Forgets all that the key sealed. Unless forced, only where the key can no longer open it.
pub(crate) fn reset_secrets(session: &Session, is_forced: bool) -> Result<SecretsReset, Error> {
    let forgotten = names(session)?;
    let has_sealed = session.store.any_sealed()?.is_some();
    match has_sealed.then(|| key(session)) {
        Some(Ok(_)) if !is_forced => return Err(SecretError::KeyWorks.into()),
        Some(Err(error)) if !error.has_code(ErrorCode::KeyLost) => return Err(error),
        _ => session.store.delete_sealed()?,
    }
    crash_point("secret.reset");
    let mut warnings = if has_sealed { purge_backups(session) } else { Vec::new() };
    // A good key may serve other homes, and stays. A file that is no key would block a new one.
    if let Err(rig_home::SealError::WrongKey(path)) = rig_home::Key::load(&session.home) {
        let aside = path.with_added_extension(format!("unusable-{}", Timestamp::now().as_second()));
        std::fs::rename(&path, &aside).at("move", &path)?;
        warnings.push(format!(
            "{} held no key, and was moved to {}",
            path.display(),
            aside.display()
        ));
    }
    Ok(SecretsReset { forgotten, warnings })
}

fn changed(session: &Session, name: &str, existed: bool) -> Result<ChangedSecret, Error> {
    let warnings = if existed { purge_backups(session) } else { Vec::new() };
    Ok(ChangedSecret { name: name.to_owned(), existed, used_by: users(session, name)?, warnings })
}

/// A recovery must not bring an old value back.
fn purge_backups(session: &Session) -> Vec<String> {
    let failure = session.store.replace_backups().err();
    Vec::from_iter(
        failure.map(|error| format!("a backup may still hold the old value, sealed: {error}")),
    )
}

fn names(session: &Session) -> Result<Vec<String>, Error> {
    Ok(session.store.secrets()?.into_iter().map(|(name, ..)| name).collect())
}

fn users(session: &Session, name: &str) -> Result<Vec<String>, Error> {
    let (mention, mut users) = (format!("${{secret:{name}}}"), Vec::new());
    for seat in session.store.seats(None)?.iter().filter(|seat| !seat.is_dropped) {
        if session
            .store
            .definition(&seat.definition)?
            .env
            .0
            .values()
            .any(|it| it.contains(&mention))
        {
            users.push(seat.address.session_name());
        }
    }
    Ok(users)
}

fn value_of(bytes: Vec<u8>) -> Result<String, SecretError> {
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes);
    let bytes = bytes.strip_suffix(b"\r\n").or(bytes.strip_suffix(b"\n")).unwrap_or(bytes);
    let problem = match str::from_utf8(bytes) {
        _ if bytes.len() > SecretValue::MAX_BYTES => "is too long",
        Ok("") => "is empty",
        Ok(text) if !text.contains('\0') => return Ok(text.to_owned()),
        _ => "is not text",
    };
    Err(SecretError::BadValue(problem))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_line_ending_is_dropped_and_nothing_else() {
        for (given, kept) in [("a\n", "a"), ("\u{feff}a\r\n", "a"), (" a\nb \n\n", " a\nb \n")] {
            assert_eq!(value_of(given.into()).unwrap(), kept);
        }
        assert!(value_of(vec![b'a'; SecretValue::MAX_BYTES]).is_ok());
        for refused in
            [b"\n".to_vec(), b"a\0".to_vec(), vec![0xff], vec![b'a'; SecretValue::MAX_BYTES + 1]]
        {
            assert!(matches!(value_of(refused), Err(SecretError::BadValue(_))));
        }
    }
}
