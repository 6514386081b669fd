//! What a seat's process is given as its environment.

use std::collections::BTreeMap;
use std::path::Path;

use rig_home::{Home, Key, SealError};
use rig_model::{Address, Env, RigName};
use rig_runtime::Agent;
use rig_store::Place;
use serde::{Deserialize, Serialize};

use crate::{Error, Orchestrator};

/// These describe the caller's own terminal, shell or seat, and would be wrong in a pane.
const CALLER_ONLY: &[&str] = &[
    "_",
    "COLUMNS",
    "LINES",
    "OLDPWD",
    "PWD",
    "SHLVL",
    "STY",
    "TERM",
    "TERM_PROGRAM",
    "TERM_PROGRAM_VERSION",
    "TMUX",
    "TMUX_PANE",
    "WINDOWID",
    "RIG_HOME",
    "RIG_NAME",
    "RIG_SEAT",
    rig_seat::LAUNCH_VARIABLE,
    rig_seat::RUN_DIR_VARIABLE,
];
const SECRET_OPENING: &str = "${secret:";
/// Redacting anything shorter would blank out ordinary words.
const SHORTEST_SECRET: usize = 6;

/// What a rig remembers of the environments it was launched from. Stored sealed.
#[derive(Debug, Default, PartialEq, Eq, Clone, Serialize, Deserialize)]
pub(crate) struct Remembered {
    inherited: Env,
    /// From `--env`.
    overrides: Env,
}

impl Remembered {
    pub(crate) fn inherited(&self) -> &Env {
        &self.inherited
    }

    fn absorb(&mut self, caller: Option<&Env>) {
        // A seat's variables, its secrets among them, are its own and not for its teammates.
        let caller =
            caller.filter(|caller| caller.get("RIG_SEAT").is_none() || self.inherited.0.is_empty());
        let heritable =
            caller.into_iter().flat_map(|caller| &caller.0).filter(|(name, _)| is_heritable(name));
        self.inherited.0.extend(heritable.map(|(name, value)| (name.clone(), value.clone())));
    }

    /// Applies `--env` and `--unset`. Returns whether they changed anything.
    pub(crate) fn change(&mut self, set: &Env, unset: &[String]) -> bool {
        let before = self.clone();
        for variables in [&mut self.inherited, &mut self.overrides] {
            variables.0.retain(|name, _| !unset.contains(name));
        }
        self.overrides.overlay(set);
        *self != before
    }
}

fn is_heritable(name: &str) -> bool {
    let mut agents =
        rig_runtime::all().iter().filter_map(|runtime| runtime.agent()).map(Agent::about);
    !CALLER_ONLY.contains(&name)
        && !agents.any(|about| {
            about.session_markers.contains(&name) || about.transcript_switches.contains(&name)
        })
}

/// The names in each `${secret:NAME}`.
pub fn secrets_in(template: &str) -> impl Iterator<Item = &str> {
    template.split(SECRET_OPENING).skip(1).filter_map(|rest| Some(rest.split_once('}')?.0))
}

/// A rig's variables and the user's secrets, unsealed for one command.
#[derive(Default)]
pub(crate) struct Environments {
    pub remembered: Remembered,
    /// By `--env` or `--unset`.
    pub is_changed: bool,
    secrets: BTreeMap<String, String>,
}

impl Orchestrator {
    /// The key, made on first use. Once anything is sealed, a missing or different key is an error.
    pub fn key(&self) -> Result<Key, Error> {
        let Some(sealed) = self.store.any_sealed()? else {
            return Ok(Key::load_or_create(&self.home)?);
        };
        let key = Key::load(&self.home)?;
        key.open::<serde::de::IgnoredAny>(&sealed)?;
        Ok(key)
    }

    /// `caller` is `None` for an unattended restore, which has only what is stored.
    pub(crate) fn environments(
        &self,
        rig: &RigName,
        caller: Option<&Env>,
    ) -> Result<Environments, Error> {
        let mut environments = self.unseal(Some(rig))?;
        environments.remembered.absorb(caller);
        Ok(environments)
    }

    fn unseal(&self, rig: Option<&RigName>) -> Result<Environments, Error> {
        let stored = rig.map(|rig| self.store.environment(rig)).transpose()?.flatten();
        let secrets = self.store.secrets()?;
        let mut environments = Environments::default();
        if stored.is_some() || !secrets.is_empty() {
            let key = Key::load(&self.home)?;
            environments.remembered =
                stored.map(|sealed| key.open(&sealed)).transpose()?.unwrap_or_default();
            let open = |(name, sealed, _)| Ok((name, key.open(&sealed)?));
            environments.secrets =
                secrets.into_iter().map(open).collect::<Result<_, SealError>>()?;
        }
        Ok(environments)
    }

    /// `template` with each `${secret:NAME}` filled in. Only one that names a secret needs the key.
    pub fn fill_secrets(&self, template: &str) -> Result<String, Error> {
        if !template.contains(SECRET_OPENING) {
            return Ok(template.to_owned());
        }
        Ok(self.unseal(None)?.fill(template)?)
    }

    /// The secrets, and the rig's own credentials, which no text that is kept or sent may hold.
    pub fn hidden_values(&self, rig: Option<&RigName>) -> Result<Vec<String>, Error> {
        Ok(self.unseal(rig)?.hidden_values())
    }

    /// The environment that the seat would be launched with now, by a command typed in `caller`.
    pub fn seat_environment(
        &self,
        record: &rig_store::SeatRecord,
        caller: Option<&Env>,
    ) -> Result<Env, Error> {
        let seat = self.store.definition(&record.definition)?;
        let environments = self.environments(&record.address.rig, caller)?;
        let place = record.launch.as_ref().and_then(|launch| launch.place.as_ref());
        Ok(environments.for_seat(&self.home, &record.address, &seat.env, place)?)
    }
}

#[derive(Debug, thiserror::Error)]
#[error("the secret {0} is not set")]
pub struct SecretMissing(pub(crate) String);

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
        let rest: Vec<_> = rest.filter(|folder| Path::new(folder) != bin).collect();
        let path = format!("{}:{}", bin.display(), rest.join(":"));
        env.set("PATH", path);
        env.set("RIG_HOME", home.root().to_string_lossy());
        env.set("RIG_NAME", address.rig.as_str());
        env.set("RIG_SEAT", address.to_string());
        Ok(env)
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

    /// The values to keep out of receipts and packets.
    pub(crate) fn hidden_values(&self) -> Vec<String> {
        let is_credential = |name: &str| {
            ["KEY", "TOKEN", "SECRET", "PASSWORD"].iter().any(|word| name.contains(word))
        };
        let inherited = self.remembered.inherited.0.iter().filter(|(name, _)| is_credential(name));
        let variables = inherited.chain(&self.remembered.overrides.0).map(|(_, value)| value);
        let worth_hiding =
            |value: &&String| value.len() >= SHORTEST_SECRET && !value.starts_with('/');
        let secrets = self.secrets.values().filter(|value| !value.is_empty());
        variables.filter(worth_hiding).chain(secrets).cloned().collect()
    }
}

/// Where a runtime started with `env` keeps its conversations, and what leads it there.
pub fn place_of(agent: &dyn Agent, env: &Env) -> Option<Place> {
    let names = ["HOME"].iter().chain(agent.about().config_variables);
    let variables =
        names.map(|&name| (name.to_owned(), env.get(name).map(str::to_owned))).collect();
    Some(Place { config_dir: agent.config_dir(env)?, variables })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn env(pairs: &[(&str, &str)]) -> Env {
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
        Environments { remembered, secrets, is_changed: false }
            .for_seat(&home, &address, spec, place)
    }

    #[test]
    fn the_caller_lies_over_what_is_stored_but_cannot_move_the_conversation() {
        let mut remembered = Remembered::default();
        remembered.absorb(Some(&env(&[("OLD", "1"), ("BOTH", "1"), ("TMUX", "x")])));
        remembered.change(&env(&[("FLAG", "1")]), &[]);
        remembered.absorb(Some(&env(&[("BOTH", "2"), ("FLAG", "2"), ("CONFIG", "/new")])));
        let place =
            Place { config_dir: "/old".into(), variables: [("CONFIG".to_owned(), None)].into() };

        let given = for_seat(remembered, &Env::default(), Some(&place)).unwrap();
        let values = ["OLD", "BOTH", "FLAG", "CONFIG", "TMUX"].map(|name| given.get(name));
        assert_eq!(values, [Some("1"), Some("2"), Some("1"), None, None]);
    }

    #[test]
    fn a_command_typed_in_a_seat_does_not_spread_that_seats_variables() {
        let mut remembered = Remembered::default();
        remembered.absorb(Some(&env(&[("A", "1")])));
        remembered.absorb(Some(&env(&[("RIG_SEAT", "dev-a@shop"), ("DB", "hunter2")])));
        assert_eq!(remembered.inherited, env(&[("A", "1")]));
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
