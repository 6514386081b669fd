//! Named secrets. No function here gives a value back.

use std::io::{self, BufRead, IsTerminal, Read, Write};

use jiff::Timestamp;
use rig_core::Orchestrator;
use rig_home::{At, crash_point};
use rig_model::{Explain, nearest};
use rustix::termios::{self, LocalModes, OptionalActions};
use schemars::JsonSchema;
use serde::Serialize;

use crate::Error;

pub(crate) const LONGEST_NAME: usize = 128;
/// In bytes. Linux takes no variable of more than twice this.
pub(crate) const LONGEST_VALUE: usize = 65_536;

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Secret {
    pub name: String,
    #[schemars(with = "String")]
    pub set_at: Timestamp,
    /// The addresses of the seats whose stored spec names it.
    pub used_by: Vec<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Changed {
    pub name: String,
    /// Whether it had a value before.
    pub existed: bool,
    /// The addresses of the seats whose stored spec names it. A running seat keeps what it was given.
    pub used_by: Vec<String>,
    pub warnings: Vec<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Reset {
    /// The names of the secrets that must be set again.
    pub forgotten: Vec<String>,
    pub warnings: Vec<String>,
}

/// Asks for the value only once the name and the key are known to be good.
pub fn set(rigs: &Orchestrator, name: &str) -> Result<Changed, Error> {
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || "_-.".contains(c);
    if !(1..=LONGEST_NAME).contains(&name.len()) || !name.chars().all(is_allowed) {
        // What follows a `=` is most likely the value.
        let shown =
            name.split_once('=').map_or_else(|| name.to_owned(), |(name, _)| format!("{name}=…"));
        return Err(Error::SecretName(shown));
    }
    let key = rigs.key()?;
    let value = value_of(read_stdin(name).map_err(Error::system("read the value"))?)?;
    let existed = names(rigs)?.iter().any(|known| known == name);
    rigs.store.transaction(|| {
        rigs.retire_secret(name, &key)?;
        Ok::<_, Error>(rigs.store.set_secret(name, &key.seal(&value)?)?)
    })?;
    crash_point("secret.set");
    changed(rigs, name, existed)
}

pub fn list(rigs: &Orchestrator) -> Result<Vec<Secret>, Error> {
    let describe = |(name, _, set_at): (String, _, _)| {
        Ok(Secret { used_by: users(rigs, &name)?, name, set_at })
    };
    rigs.store.secrets()?.into_iter().map(describe).collect()
}

pub fn remove(rigs: &Orchestrator, name: &str) -> Result<Changed, Error> {
    let existed = rigs.store.transaction(|| {
        match rigs.store.any_sealed()?.map(|_| rigs.key()) {
            Some(Ok(key)) => rigs.retire_secret(name, &key)?,
            Some(Err(error)) if error.code() != "key_lost" => return Err(error.into()),
            // Without its key the value cannot be read, and so cannot be kept to be hidden.
            _ => {}
        }
        Ok::<_, Error>(rigs.store.delete_secret(name)?)
    })?;
    if !existed {
        let nearest = nearest(name, names(rigs)?.iter().map(String::as_str)).map(str::to_owned);
        return Err(Error::NoSecret { name: name.to_owned(), nearest });
    }
    crash_point("secret.removed");
    changed(rigs, name, true)
}

/// Forgets all that the key sealed. Unless forced, only where the key can no longer open it.
pub fn reset(rigs: &Orchestrator, is_forced: bool) -> Result<Reset, Error> {
    let forgotten = names(rigs)?;
    let has_sealed = rigs.store.any_sealed()?.is_some();
    match has_sealed.then(|| rigs.key()) {
        Some(Ok(_)) if !is_forced => return Err(Error::KeyWorks),
        Some(Err(error)) if error.code() != "key_lost" => return Err(error.into()),
        _ => rigs.store.delete_sealed()?,
    }
    crash_point("secret.reset");
    let mut warnings = if has_sealed { purge_backups(rigs) } else { Vec::new() };
    // A good key may serve other homes, and stays. A file that is no key would block a new one.
    if let Err(rig_home::SealError::WrongKey(path)) = rig_home::Key::load(&rigs.home) {
        let aside = path.with_added_extension(format!("unusable-{}", Timestamp::now().as_second()));
        std::fs::rename(&path, &aside).at("move", &path)?;
        warnings.push(format!(
            "{} held no key, and was moved to {}",
            path.display(),
            aside.display()
        ));
    }
    Ok(Reset { forgotten, warnings })
}

fn changed(rigs: &Orchestrator, name: &str, existed: bool) -> Result<Changed, Error> {
    let warnings = if existed { purge_backups(rigs) } else { Vec::new() };
    Ok(Changed { name: name.to_owned(), existed, used_by: users(rigs, name)?, warnings })
}

/// A recovery must not bring an old value back.
fn purge_backups(rigs: &Orchestrator) -> Vec<String> {
    let failure = rigs.store.replace_backups().err();
    Vec::from_iter(
        failure.map(|error| format!("a backup may still hold the old value, sealed: {error}")),
    )
}

fn names(rigs: &Orchestrator) -> Result<Vec<String>, Error> {
    Ok(rigs.store.secrets()?.into_iter().map(|(name, ..)| name).collect())
}

fn users(rigs: &Orchestrator, name: &str) -> Result<Vec<String>, Error> {
    let (mention, mut users) = (format!("${{secret:{name}}}"), Vec::new());
    for seat in rigs.store.seats(None)?.iter().filter(|seat| !seat.is_dropped) {
        if rigs.store.definition(&seat.definition)?.env.0.values().any(|it| it.contains(&mention)) {
            users.push(seat.address.to_string());
        }
    }
    Ok(users)
}

/// All of a pipe, or one line of a terminal, which does not echo it.
fn read_stdin(name: &str) -> io::Result<Vec<u8>> {
    // Room for a byte order mark and a line ending, and one byte to tell that it is too long.
    let (stdin, mut bytes) = (io::stdin(), Vec::new());
    let mut input = stdin.lock().take(LONGEST_VALUE as u64 + 6);
    if !stdin.is_terminal() {
        input.read_to_end(&mut bytes)?;
        return Ok(bytes);
    }
    let before = termios::tcgetattr(&stdin)?;
    let mut quiet = before.clone();
    // Ctrl-C ends the line instead of the process, so that the terminal is always put back.
    let interrupt = before.special_codes[termios::SpecialCodeIndex::VINTR];
    quiet.special_codes[termios::SpecialCodeIndex::VEOL] = interrupt;
    quiet.local_modes.remove(LocalModes::ECHO | LocalModes::ISIG);
    termios::tcsetattr(&stdin, OptionalActions::Flush, &quiet)?;
    let _ = write!(io::stderr(), "Value of {name} (not shown): ");
    let line = input.fill_buf().map(<[u8]>::to_vec);
    // What was pasted after the first line must not reach the shell.
    termios::tcsetattr(&stdin, OptionalActions::Flush, &before)?;
    let _ = writeln!(io::stderr());
    Ok(Some(line?).filter(|line| line.last() != Some(&interrupt)).unwrap_or_default())
}

fn value_of(bytes: Vec<u8>) -> Result<String, Error> {
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes);
    let bytes = bytes.strip_suffix(b"\r\n").or(bytes.strip_suffix(b"\n")).unwrap_or(bytes);
    let problem = match str::from_utf8(bytes) {
        _ if bytes.len() > LONGEST_VALUE => "is too long",
        Ok("") => "is empty",
        Ok(text) if !text.contains('\0') => return Ok(text.to_owned()),
        _ => "is not text",
    };
    Err(Error::SecretValue(problem))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_line_ending_is_dropped_and_nothing_else() {
        for (given, kept) in [("a\n", "a"), ("\u{feff}a\r\n", "a"), (" a\nb \n\n", " a\nb \n")] {
            assert_eq!(value_of(given.into()).unwrap(), kept);
        }
        assert!(value_of(vec![b'a'; LONGEST_VALUE]).is_ok());
        for refused in [b"\n".to_vec(), b"a\0".to_vec(), vec![0xff], vec![b'a'; LONGEST_VALUE + 1]]
        {
            assert!(matches!(value_of(refused), Err(Error::SecretValue(_))));
        }
    }
}
