//! A rig's variables as one command holds them, and the layers that make a seat's environment.

use std::collections::BTreeMap;
use std::path::Path;

use rig_home::Home;
use rig_model::{Address, Env, Redactor, SeatId, Team};
use rig_runtime::Agent;
use rig_store::ConfigLocation;

use super::credentials::{Credentials, may_be_credential};
use super::programs::program_links;
use super::remembered::Remembered;
use super::template::{SecretMissing, fill};
use crate::error::Result;

/// A rig's variables and the user's secrets, unsealed for one command.
#[derive(Default)]
pub(crate) struct Environments {
    pub remembered: Remembered,
    /// Whether `--env` or `--unset` changed anything.
    pub is_changed: bool,
    /// The names of the stored variables that the caller's shell has changed or added.
    pub changed_by_shell: Vec<String>,
    /// The `PATH` of the operator's shell, which is not stored unless that is in the project.
    pub(super) shell_path: Option<String>,
    pub(super) secrets: BTreeMap<String, String>,
    /// Those of the other rigs, since an agent can come by any of them.
    pub(super) other_credentials: Credentials,
}

impl Environments {
    /// Later layers win: inherited, the spec's, `--env`, the conversation's place, then rig's own.
    pub(crate) fn for_seat(
        &self,
        home: &Home,
        address: &Address,
        spec: &Env,
        location: Option<&ConfigLocation>,
    ) -> Result<Env, SecretMissing> {
        let mut env = self.remembered.inherited.clone();
        for (name, value) in spec.0.iter().chain(&self.remembered.overrides.0) {
            env.set(name, fill(value, &self.secrets)?);
        }
        for (name, value) in location.iter().flat_map(|location| &location.variables) {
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
            rest.map(|it| self.remembered.real_folders.usable_folder(it, &links)).collect();
        let path = format!("{}:{}", bin.display(), rest.join(":"));
        env.set("PATH", path);
        env.set("RIG_HOME", home.root().to_string_lossy());
        env.set("RIG_NAME", address.rig.as_str());
        env.set("RIG_SEAT", address.session_name());
        Ok(env)
    }

    /// Appends the shell's `PATH` for this launch, if a stored folder is gone and the runtime can be
    /// found no other way. Returns a warning if it did.
    pub(crate) fn lend_path(&self, agent: &dyn Agent, env: &mut Env, cwd: &Path) -> Option<String> {
        let (about, own) = (agent.about(), env.get("PATH")?);
        let mut stored = self.remembered.inherited.get("PATH")?.split(':');
        if stored.all(|folder| Path::new(folder).exists()) || about.locate(env, cwd).is_ok() {
            return None;
        }
        let mut extended = env.clone();
        extended.set("PATH", format!("{own}:{}", self.shell_path.as_ref()?));
        let program = about.locate(&extended, cwd).ok()?;
        *env = extended;
        Some(format!(
            "a folder of its stored PATH is gone, so it runs {program} from this shell's; `rig up` in its project stores that"
        ))
    }

    /// Whether the spec or `--env` sets a variable that moves the runtime's config folder.
    pub(crate) fn moves(&self, location: &ConfigLocation, spec: &Env) -> bool {
        let is_set = |name: &String| {
            spec.0.contains_key(name) || self.remembered.overrides.0.contains_key(name)
        };
        location.variables.keys().any(is_set)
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

    pub(super) fn credentials(&self) -> Credentials {
        let mut all = self.other_credentials.clone();
        all.merge(&self.remembered.clone().note_variables().credentials);
        self.secrets.iter().for_each(|(name, value)| all.add_secret(name, value));
        all
    }

    /// Hides every secret and credential that a conversation can hold, of this rig or another, now or
    /// before; and this rig's `--env` values, even those that look like settings.
    pub(crate) fn redactor(&self) -> Redactor {
        let overrides = self.remembered.overrides.0.values();
        let overrides = overrides.filter(|value| may_be_credential(value));
        Redactor::new(self.credentials().values()).with_likely(overrides)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::environment::{Shell, env};

    fn in_project(variables: &Env) -> Shell<'_> {
        Shell { variables, is_in_project: true }
    }

    fn for_seat(
        remembered: Remembered,
        spec: &Env,
        location: Option<&ConfigLocation>,
    ) -> Result<Env, SecretMissing> {
        let home = Home::new("/state".into(), "/config".into());
        let address = Address::new(&"shop".parse().unwrap(), &"dev.a".parse().unwrap());
        let secrets = [("DB".to_owned(), "${secret:DB}!".to_owned())].into();
        Environments { remembered, secrets, ..Environments::default() }
            .for_seat(&home, &address, spec, location)
    }

    #[test]
    fn the_caller_lies_over_what_is_stored_but_cannot_move_the_conversation() {
        let mut remembered = Remembered::default();
        remembered.take_from_shell(in_project(&env(&[("OLD", "1"), ("BOTH", "1"), ("TMUX", "x")])));
        remembered.change(&env(&[("FLAG", "1")]), &[]);
        remembered.take_from_shell(in_project(&env(&[
            ("BOTH", "2"),
            ("FLAG", "2"),
            ("CONFIG", "/new"),
        ])));
        let location = ConfigLocation {
            config_dir: "/old".into(),
            variables: [("CONFIG".to_owned(), None)].into(),
        };

        let given = for_seat(remembered, &Env::default(), Some(&location)).unwrap();
        let values = ["OLD", "BOTH", "FLAG", "CONFIG", "TMUX"].map(|name| given.get(name));
        assert_eq!(values, [Some("1"), Some("2"), Some("1"), None, None]);
    }

    #[test]
    fn a_value_stays_hidden_after_it_was_replaced_or_unset() {
        let mut environments = Environments::default();
        let remembered = &mut environments.remembered;
        remembered.take_from_shell(in_project(&env(&[
            ("A_TOKEN", "/first-token"),
            ("PLAIN", "setting"),
        ])));
        remembered.change(&env(&[("FLAG", "by-the-flag-1")]), &[]);
        remembered.note_variables();
        remembered.take_from_shell(in_project(&env(&[("A_TOKEN", "second-token")])));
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
