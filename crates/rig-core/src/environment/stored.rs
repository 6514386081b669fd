//! Reads and writes what the database keeps of variables and secrets, all of it sealed.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use rig_home::{Key, SealError};
use rig_model::{Address, Env, Redactor, RigName, SeatId};
use rig_seat::RunDir;

use super::credentials::Credentials;
use super::given::GivenToSeats;
use super::key::key_in_use;
use super::remembered::{Remembered, Shell};
use super::rig::Environments;
use super::template::{SECRET_OPENING, fill};
use crate::error::{Error, Result};
use crate::session::Session;

/// `caller` is `None` for an unattended restore, which has only what is stored.
pub(crate) fn environments(
    session: &Session,
    rig: &RigName,
    caller: Option<&Env>,
) -> Result<Environments, Error> {
    let (spec, seats) = (session.store.rig(rig)?, session.store.seats(Some(rig))?);
    let shell = caller.map(|variables| {
        let folders = seats.iter().map(|seat| (&seat.address.seat, seat.cwd.as_path()));
        let is_in_project =
            spec.is_some_and(|it| is_in_project(session, rig, &it.spec_path, folders));
        Shell { variables, is_in_project }
    });
    environments_from(session, rig, shell)
}

pub(crate) fn environments_from(
    session: &Session,
    rig: &RigName,
    shell: Option<Shell<'_>>,
) -> Result<Environments, Error> {
    let mut environments = unseal(session, Some(rig))?;
    if let Some(shell) = shell {
        environments.changed_by_shell = environments.remembered.take_from_shell(shell);
        let is_operators = shell.variables.get("RIG_SEAT").is_none();
        environments.shell_path =
            shell.variables.get("PATH").filter(|_| is_operators).map(str::to_owned);
    }
    Ok(environments)
}

/// Whether this command runs under the folder of the spec, or of one of these seats.
pub(crate) fn is_in_project<'a>(
    session: &Session,
    rig: &RigName,
    spec: &Path,
    seats: impl Iterator<Item = (&'a SeatId, &'a Path)>,
) -> bool {
    let Ok(here) = std::env::current_dir() else { return false };
    let spec = rig_runtime::real_path(spec);
    let of_seat =
        |(seat, cwd): (_, &Path)| [cwd.to_owned(), session.home.worktree(&Address::new(rig, seat))];
    let mut folders = spec.parent().map(PathBuf::from).into_iter().chain(seats.flat_map(of_seat));
    folders.any(|folder| folder.canonicalize().is_ok_and(|folder| here.starts_with(folder)))
}

fn secrets(session: &Session, key: Option<&Key>) -> Result<BTreeMap<String, String>, Error> {
    let Some(key) = key else { return Ok(BTreeMap::new()) };
    let open = |(name, sealed, _)| Ok((name, key.open(&sealed)?));
    Ok(session.store.secrets()?.into_iter().map(open).collect::<Result<_, SealError>>()?)
}

fn remembered(session: &Session, rig: &RigName, key: Option<&Key>) -> Result<Remembered, Error> {
    let opened = key.zip(session.store.environment(rig)?).map(|(key, sealed)| key.open(&sealed));
    let mut remembered: Remembered = opened.transpose()?.unwrap_or_default();
    if remembered.given.is_none() {
        remembered.given = Some(given_on_record(session, rig, &remembered.overrides, key)?);
    }
    // Note the credentials now, before a command replaces or unsets a variable.
    remembered.note_variables();
    Ok(remembered)
}

fn unseal(session: &Session, rig: Option<&RigName>) -> Result<Environments, Error> {
    let key = key_in_use(session)?;
    let secrets = secrets(session, key.as_ref())?;
    let mut environments = Environments { secrets, ..Environments::default() };
    for name in session.store.rigs()?.into_iter().map(|rig| rig.name) {
        let mut remembered = remembered(session, &name, key.as_ref())?;
        if Some(&name) == rig {
            environments.remembered = remembered;
        } else {
            environments.other_credentials.merge(&remembered.note_variables().credentials);
        }
    }
    Ok(environments)
}

/// Stores the rig's variables, in the caller's transaction.
pub(crate) fn remember(
    session: &Session,
    rig: &RigName,
    key: &Key,
    remembered: &Remembered,
) -> Result<(), Error> {
    let stored: Option<Remembered> =
        session.store.environment(rig)?.map(|sealed| key.open(&sealed)).transpose()?;
    let mut remembered = remembered.clone();
    // A secret may have been replaced meanwhile, by a command that takes no rig's lock.
    if let Some(given) = stored.as_ref().and_then(|stored| stored.given.as_ref()) {
        remembered.note_variables().credentials.merge(&given.credentials);
    }
    if stored.as_ref() != Some(&remembered) {
        session.store.set_environment(rig, &key.seal(&remembered)?)?;
    }
    Ok(())
}

/// Changes what each rig that has stored variables remembers, in one transaction.
fn update_remembered(
    session: &Session,
    key: &Key,
    update: impl Fn(&mut Remembered),
) -> Result<(), Error> {
    session.store.transaction(|| {
        for rig in session.store.rigs()? {
            if session.store.environment(&rig.name)?.is_some() {
                let mut remembered = remembered(session, &rig.name, Some(key))?;
                update(&mut remembered);
                remember(session, &rig.name, key, &remembered)?;
                session.store.write_roster(&rig.name)?;
            }
        }
        Ok(())
    })
}

/// Called in the transaction that replaces or removes a secret. Running seats and their
/// conversations still hold its value, which is kept from now on only to be hidden.
pub(crate) fn retire_secret(session: &Session, name: &str, key: &Key) -> Result<(), Error> {
    let Some(value) = secrets(session, Some(key))?.remove(name) else { return Ok(()) };
    update_remembered(session, key, |it| it.note_variables().credentials.add_secret(name, &value))
}

/// For variables that a seat is given without their being stored.
pub(crate) fn note_credentials(session: &Session, key: &Key, variables: &Env) -> Result<(), Error> {
    update_remembered(session, key, |it| it.note_variables().credentials.add_variables(variables))
}

/// Makes the login that a daemon starts in the current one of every rig.
pub(crate) fn take_daemons_login(session: &Session, daemon: &Env) -> Result<(), Error> {
    let Some(key) = key_in_use(session)? else { return Ok(()) };
    update_remembered(session, &key, |remembered| remembered.take_daemons_login(daemon))
}

/// `template` with each `${secret:NAME}` filled in. Only one that names a secret needs the key.
pub(crate) fn fill_secrets(session: &Session, template: &str) -> Result<String, Error> {
    if !template.contains(SECRET_OPENING) {
        return Ok(template.to_owned());
    }
    let secrets = secrets(session, key_in_use(session)?.as_ref())?;
    Ok(fill(template, &secrets)?)
}

/// Every secret, and every credential that any rig of this home is or was given.
pub(crate) fn credentials(session: &Session) -> Result<Credentials, Error> {
    Ok(unseal(session, None)?.credentials())
}

/// For text from a conversation of this rig, or of any.
pub(crate) fn redactor(session: &Session, rig: Option<&RigName>) -> Result<Redactor, Error> {
    Ok(unseal(session, rig)?.redactor())
}

/// For what must work without the key too. It then hides only the shapes of well-known keys.
pub(crate) fn redactor_or_shapes_only(session: &Session, rig: Option<&RigName>) -> Redactor {
    redactor(session, rig).unwrap_or_default()
}

/// The environment that the seat would be launched with now, by a command typed in `caller`.
pub(crate) fn seat_environment(
    session: &Session,
    record: &rig_store::SeatRecord,
    caller: Option<&Env>,
) -> Result<Env, Error> {
    let seat = session.store.definition(&record.definition)?;
    let environments = environments(session, &record.address.rig, caller)?;
    let location = record.launch.as_ref().and_then(|launch| launch.location.as_ref());
    Ok(environments.for_seat(&session.home, &record.address, &seat.env, location)?)
}

/// Works it out from the stored seats and their last launches, for a rig that has no such record.
fn given_on_record(
    session: &Session,
    rig: &RigName,
    overrides: &Env,
    key: Option<&Key>,
) -> Result<GivenToSeats, Error> {
    let mut given = GivenToSeats::default();
    for record in session.store.seats(Some(rig))? {
        // A definition that is damaged stops its own seat, and must not stop every other rig.
        let read = |definition| session.store.definition(definition).ok();
        read(&record.definition).iter().for_each(|seat| given.add_seat(seat));
        let Some(seat) = record.launch.as_ref().and_then(|it| read(&it.definition)) else {
            continue;
        };
        given.add_seat(&seat);
        let file = RunDir::of(&session.home, &record.address).launch();
        if let Some(launched) = key.zip(file).and_then(|(key, it)| key.open(&it.env).ok()) {
            given.add_filled_secrets(&seat, overrides, &launched);
            given.credentials.add_variables(&launched);
        }
    }
    Ok(given)
}
