//! What a seat's process is given as its environment.

mod credentials;
mod given;
mod programs;
mod remembered;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use rig_home::{Home, Key, SealError};
use rig_model::{Address, Env, Explain, Redactor, RigName, SeatId, Team};
use rig_runtime::Agent;
use rig_store::Place;

use self::given::given_on_record;
use crate::error::{Cause, Error, Result};
use crate::session::Session;

pub(crate) use self::credentials::Credentials;
pub(crate) use self::programs::program_links;
pub use self::remembered::is_login_variable;
pub(crate) use self::remembered::{Remembered, Shell};

const SECRET_OPENING: &str = "${secret:";

/// The names in each `${secret:NAME}`.
pub(crate) fn secrets_in(template: &str) -> impl Iterator<Item = &str> {
    template.split(SECRET_OPENING).skip(1).filter_map(|rest| Some(rest.split_once('}')?.0))
}

/// A rig's variables and the user's secrets, unsealed for one command.
#[derive(Default)]
pub(crate) struct Environments {
    pub remembered: Remembered,
    /// By `--env` or `--unset`.
    pub is_changed: bool,
    /// The names of the stored variables that the caller's shell has changed or added.
    pub changed_by_shell: Vec<String>,
    /// The `PATH` of the operator's shell, which is not stored unless that is in the project.
    shell_path: Option<String>,
    secrets: BTreeMap<String, String>,
    /// Those of the other rigs, since an agent can come by any of them.
    other_credentials: Credentials,
}

/// The key, made on first use. Once anything is sealed, a missing or different key is an error.
pub(crate) fn key(session: &Session) -> Result<Key, Error> {
    let Some(sealed) = session.store.any_sealed()? else {
        return Ok(Key::load_or_create(&session.home)?);
    };
    let key = Key::load(&session.home)?;
    key.open::<serde::de::IgnoredAny>(&sealed)?;
    Ok(key)
}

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
        environments.changed_by_shell = environments.remembered.absorb(shell);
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
    let spec = spec.canonicalize().unwrap_or_else(|_| spec.to_owned());
    let of_seat =
        |(seat, cwd): (_, &Path)| [cwd.to_owned(), session.home.worktree(&Address::new(rig, seat))];
    let mut folders = spec.parent().map(PathBuf::from).into_iter().chain(seats.flat_map(of_seat));
    folders.any(|folder| folder.canonicalize().is_ok_and(|folder| here.starts_with(folder)))
}

/// While the database holds nothing sealed, there need be none. One that is there all the same
/// may open the launch files of running seats.
fn key_in_use(session: &Session) -> Result<Option<Key>, Error> {
    let key = Key::load(&session.home);
    Ok(if session.store.any_sealed()?.is_some() { Some(key?) } else { key.ok() })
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
    // Before anything can replace or unset one.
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
fn amend_remembered(
    session: &Session,
    key: &Key,
    amend: impl Fn(&mut Remembered),
) -> Result<(), Error> {
    session.store.transaction(|| {
        for rig in session.store.rigs()? {
            if session.store.environment(&rig.name)?.is_some() {
                let mut remembered = remembered(session, &rig.name, Some(key))?;
                amend(&mut remembered);
                remember(session, &rig.name, key, &remembered)?;
                session.store.keep_roster(&rig.name)?;
            }
        }
        Ok(())
    })
}

/// Called in the transaction that replaces or removes a secret. Running seats and their
/// conversations still hold its value, which is kept from now on only to be hidden.
pub(crate) fn retire_secret(session: &Session, name: &str, key: &Key) -> Result<(), Error> {
    let Some(value) = secrets(session, Some(key))?.remove(name) else { return Ok(()) };
    amend_remembered(session, key, |it| it.note_variables().credentials.add_secret(name, &value))
}

/// For variables that a seat is given without their being stored.
pub(crate) fn note_credentials(session: &Session, key: &Key, variables: &Env) -> Result<(), Error> {
    amend_remembered(session, key, |it| it.note_variables().credentials.add_variables(variables))
}

/// Makes the login that a daemon starts in the current one of every rig.
pub(crate) fn take_daemons_login(session: &Session, daemon: &Env) -> Result<(), Error> {
    let Some(key) = key_in_use(session)? else { return Ok(()) };
    amend_remembered(session, &key, |remembered| remembered.take_daemons_login(daemon))
}

/// `template` with each `${secret:NAME}` filled in. Only one that names a secret needs the key.
pub(crate) fn fill_secrets(session: &Session, template: &str) -> Result<String, Error> {
    if !template.contains(SECRET_OPENING) {
        return Ok(template.to_owned());
    }
    let secrets = secrets(session, key_in_use(session)?.as_ref())?;
    Ok(Environments { secrets, ..Environments::default() }.fill(template)?)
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
    let place = record.launch.as_ref().and_then(|launch| launch.place.as_ref());
    Ok(environments.for_seat(&session.home, &record.address, &seat.env, place)?)
}

#[derive(Debug, thiserror::Error)]
#[error("the secret {0} is not set")]
pub(crate) struct SecretMissing(pub(crate) String);

impl Environments {
    /// Later layers win: inherited, the spec's, `--env`, the conversation's place, then rig's own.
    pub(crate) fn for_seat(
        &self,
        home: &Home,
        address: &Address,
        spec: &Env,
        place: Option<&Place>,
    ) -> Result<Env, SecretMissing> {
        let mut env = self.remembered.inherited.clone();
        for (name, value) in spec.0.iter().chain(&self.remembered.overrides.0) {
            env.set(name, self.fill(value)?);
        }
        for (name, value) in place.iter().flat_map(|place| &place.variables) {
            match value {
                Some(value) => env.set(name, value),
                None => drop(env.0.remove(name)),
            }
        }
        let bin = home.bin();
        let rest = env.get("PATH").unwrap_or("/usr/local/bin:/usr/bin:/bin").split(':');
        let links = program_links(home, &address.rig);
        let rest = rest.filter(|folder| Path::new(folder) != bin);
        let rest: Vec<_> =
            rest.map(|it| self.remembered.real_folders.stand_in(it, &links)).collect();
        let path = format!("{}:{}", bin.display(), rest.join(":"));
        env.set("PATH", path);
        env.set("RIG_HOME", home.root().to_string_lossy());
        env.set("RIG_NAME", address.rig.as_str());
        env.set("RIG_SEAT", address.to_string());
        Ok(env)
    }

    /// The last resort for a program whose folder is gone with no note of where it led: the folders
    /// of the shell's `PATH` follow the seat's own, for this launch. Gives a warning if they do.
    pub(crate) fn lend_path(&self, agent: &dyn Agent, env: &mut Env, cwd: &Path) -> Option<String> {
        let (about, own) = (agent.about(), env.get("PATH")?);
        let mut stored = self.remembered.inherited.get("PATH")?.split(':');
        if stored.all(|folder| Path::new(folder).exists()) || about.locate(env, cwd).is_ok() {
            return None;
        }
        let mut lent = env.clone();
        lent.set("PATH", format!("{own}:{}", self.shell_path.as_ref()?));
        let program = about.locate(&lent, cwd).ok()?;
        *env = lent;
        Some(format!(
            "a folder of its stored PATH is gone, so it runs {program} from this shell's; `rig up` in its project stores that"
        ))
    }

    /// Whether the spec or `--env` says where a new conversation goes, as a caller's variables may not.
    pub(crate) fn moves(&self, place: &Place, spec: &Env) -> bool {
        let is_set = |name: &String| {
            spec.0.contains_key(name) || self.remembered.overrides.0.contains_key(name)
        };
        place.variables.keys().any(is_set)
    }

    fn fill(&self, template: &str) -> Result<String, SecretMissing> {
        let (mut filled, mut rest) = (String::new(), template);
        while let Some((before, after)) = rest.split_once(SECRET_OPENING)
            && let Some((name, after)) = after.split_once('}')
        {
            filled += before;
            filled += self.secrets.get(name).ok_or_else(|| SecretMissing(name.to_owned()))?;
            rest = after;
        }
        Ok(filled + rest)
    }

    /// Notes what a launch of this team gives, which its conversations may keep for good.
    pub(crate) fn note_team(&mut self, team: &Team) {
        let given = self.remembered.note_variables();
        team.seats.iter().for_each(|seat| given.add_seat(seat));
        self.secrets.iter().for_each(|(name, value)| given.credentials.add_secret(name, value));
    }

    /// Notes where the team's programs are, for a launch after a reboot.
    pub(crate) fn note_programs(&mut self, home: &Home, team: &Team) {
        let Remembered { inherited, overrides, real_folders, .. } = &mut self.remembered;
        let layers = team.seats.iter().map(|seat| &seat.env).chain([&*inherited, &*overrides]);
        let paths = layers.filter_map(|layer| layer.get("PATH"));
        real_folders.note(paths, &program_links(home, &team.name));
    }

    /// For a seat that takes over a conversation to which another's spec may have given a mode.
    pub(crate) fn note_mode(&mut self, seat: &SeatId) {
        self.remembered.note_variables().seats_with_mode.insert(seat.clone());
    }

    /// Whether the seat's conversation may carry a permission mode that a spec gave it.
    pub(crate) fn was_given_mode(&self, seat: &SeatId) -> bool {
        self.remembered.given.as_ref().is_some_and(|given| given.seats_with_mode.contains(seat))
    }

    fn credentials(&self) -> Credentials {
        let mut all = self.other_credentials.clone();
        all.merge(&self.remembered.clone().note_variables().credentials);
        self.secrets.iter().for_each(|(name, value)| all.add_secret(name, value));
        all
    }

    /// Hides every secret and credential that a conversation can hold, of this rig or another, now or
    /// before; and this rig's `--env` values, even those that look like settings.
    pub(crate) fn redactor(&self) -> Redactor {
        let overrides = self.remembered.overrides.0.values();
        let overrides = overrides.filter(|value| credentials::may_be_credential(value));
        Redactor::new(self.credentials().values()).with_likely(overrides)
    }
}

/// Where a runtime started with `env` keeps its conversations, and what leads it there.
pub(crate) fn place_of(agent: &dyn Agent, env: &Env) -> Option<Place> {
    let names = ["HOME"].iter().chain(agent.about().config_variables);
    let variables =
        names.map(|&name| (name.to_owned(), env.get(name).map(str::to_owned))).collect();
    Some(Place { config_dir: agent.config_dir(env)?, variables })
}

impl Explain for SecretMissing {
    fn code(&self) -> &'static str {
        "secret_missing"
    }

    fn hint(&self) -> String {
        format!("Set it with `rig secret set {}`.", self.0)
    }
}

impl Cause for SecretMissing {}

#[cfg(test)]
mod tests {
    use super::*;

    fn in_project(variables: &Env) -> Shell<'_> {
        Shell { variables, is_in_project: true }
    }

    pub(super) fn env(pairs: &[(&str, &str)]) -> Env {
        Env(pairs.iter().map(|(name, value)| (name.to_string(), value.to_string())).collect())
    }

    fn for_seat(
        remembered: Remembered,
        spec: &Env,
        place: Option<&Place>,
    ) -> Result<Env, SecretMissing> {
        let home = Home::new("/state".into(), "/config".into());
        let address = Address::new(&"shop".parse().unwrap(), &"dev.a".parse().unwrap());
        let secrets = [("DB".to_owned(), "${secret:DB}!".to_owned())].into();
        Environments { remembered, secrets, ..Environments::default() }
            .for_seat(&home, &address, spec, place)
    }

    #[test]
    fn the_caller_lies_over_what_is_stored_but_cannot_move_the_conversation() {
        let mut remembered = Remembered::default();
        remembered.absorb(in_project(&env(&[("OLD", "1"), ("BOTH", "1"), ("TMUX", "x")])));
        remembered.change(&env(&[("FLAG", "1")]), &[]);
        remembered.absorb(in_project(&env(&[("BOTH", "2"), ("FLAG", "2"), ("CONFIG", "/new")])));
        let place =
            Place { config_dir: "/old".into(), variables: [("CONFIG".to_owned(), None)].into() };

        let given = for_seat(remembered, &Env::default(), Some(&place)).unwrap();
        let values = ["OLD", "BOTH", "FLAG", "CONFIG", "TMUX"].map(|name| given.get(name));
        assert_eq!(values, [Some("1"), Some("2"), Some("1"), None, None]);
    }

    #[test]
    fn a_value_stays_hidden_after_it_was_replaced_or_unset() {
        let mut environments = Environments::default();
        let remembered = &mut environments.remembered;
        remembered.absorb(in_project(&env(&[("A_TOKEN", "/first-token"), ("PLAIN", "setting")])));
        remembered.change(&env(&[("FLAG", "by-the-flag-1")]), &[]);
        remembered.note_variables();
        remembered.absorb(in_project(&env(&[("A_TOKEN", "second-token")])));
        remembered.change(&Env::default(), &["FLAG".to_owned()]);
        assert_eq!(
            environments.credentials().values(),
            ["/first-token", "by-the-flag-1", "second-token"]
        );
    }

    #[test]
    fn secrets_are_filled_in_once_and_a_missing_one_is_named() {
        let filled =
            for_seat(Remembered::default(), &env(&[("URL", "a:${secret:DB}@b")]), None).unwrap();
        assert_eq!(filled.get("URL"), Some("a:${secret:DB}!@b"));
        let missing = for_seat(Remembered::default(), &env(&[("URL", "${secret:NONE}")]), None);
        assert_eq!(missing.unwrap_err().0, "NONE");
    }
}
