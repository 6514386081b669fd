//! What a rig remembers of the shells that it was launched from, and what a later one may change.

use std::path::Path;

use rig_model::Env;
use rig_runtime::Agent;
use serde::{Deserialize, Serialize};

use super::given::GivenToSeats;
use super::login::is_login_variable;
use super::programs::RealFolders;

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

/// The shell that a command was typed in.
#[derive(Clone, Copy)]
pub(crate) struct Shell<'a> {
    pub variables: &'a Env,
    /// Whether it is in the rig's project, in which case its variables are meant for that rig.
    pub is_in_project: bool,
}

/// Stored sealed. A field may be added with a default, but never changed.
#[derive(Default, PartialEq, Eq, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Remembered {
    pub(super) inherited: Env,
    /// From `--env`.
    pub(super) overrides: Env,
    #[serde(default)]
    pub(super) real_folders: RealFolders,
    /// `None` until it has been worked out from the rig's stored seats and launches.
    #[serde(default)]
    pub(super) given: Option<GivenToSeats>,
}

impl Remembered {
    /// All that was given, with the credentials among the variables as they are now.
    pub(super) fn note_variables(&mut self) -> &mut GivenToSeats {
        let given = self.given.get_or_insert_default();
        given.credentials.add_variables(&self.inherited);
        self.overrides.0.iter().for_each(|(name, value)| given.credentials.add(name, value));
        given
    }

    pub(crate) fn inherited(&self) -> &Env {
        &self.inherited
    }

    /// Takes what this shell may give. Returns the names of the stored variables that it changed or
    /// added, other than those of its login.
    pub(super) fn take_from_shell(&mut self, shell: Shell<'_>) -> Vec<String> {
        let is_first = self.inherited.0.is_empty();
        // A seat's variables, its secrets among them, are its own and not for its teammates.
        if shell.variables.get("RIG_SEAT").is_some() && !is_first {
            return Vec::new();
        }
        self.inherited.0.retain(|name, _| !is_login_variable(name));
        let mut changed = Vec::new();
        for (name, value) in shell.variables.0.iter().filter(|(name, _)| is_heritable(name)) {
            if is_first || is_login_variable(name) {
                self.inherited.set(name, value);
            } else if shell.is_in_project && self.inherited.0.get(name) != Some(value) {
                self.inherited.set(name, value);
                changed.push(name.clone());
            }
        }
        changed
    }

    /// A daemon that the system starts has few variables of a login, or none. So a stored one that
    /// names a file which is still there, such as an agent's fixed socket, stays unless it has its own.
    pub(super) fn take_daemons_login(&mut self, daemon: &Env) {
        let is_there = |value: &str| value.starts_with('/') && Path::new(value).exists();
        self.inherited.0.retain(|name, value| !is_login_variable(name) || is_there(value));
        let login = daemon.0.iter().filter(|(name, _)| is_login_variable(name));
        login.for_each(|(name, value)| self.inherited.set(name, value));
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::environment::env;

    fn launched_from(variables: &[(&str, &str)]) -> Remembered {
        let mut remembered = Remembered::default();
        let named =
            remembered.take_from_shell(Shell { variables: &env(variables), is_in_project: false });
        assert!(named.is_empty());
        remembered
    }

    #[test]
    fn only_a_shell_in_the_project_changes_more_than_the_login() {
        let first = [("A", "1"), ("B", "1"), ("SSH_AUTH_SOCK", "/old"), ("DISPLAY", ":0")];
        let variables = &env(&[("A", "2"), ("B", "1"), ("C", "2"), ("SSH_AUTH_SOCK", "/new")]);

        let mut remembered = launched_from(&first);
        assert!(remembered.take_from_shell(Shell { variables, is_in_project: false }).is_empty());
        assert_eq!(remembered.inherited, env(&[("A", "1"), ("B", "1"), ("SSH_AUTH_SOCK", "/new")]));
        assert_eq!(
            remembered.take_from_shell(Shell { variables, is_in_project: true }),
            ["A", "C"]
        );
        assert_eq!(remembered.inherited, *variables);
    }

    #[test]
    fn a_command_typed_in_a_seat_does_not_spread_that_seats_variables() {
        let mut remembered = launched_from(&[("A", "1"), ("DISPLAY", ":0")]);
        let variables = &env(&[("RIG_SEAT", "dev-a@shop"), ("DB", "hunter2")]);
        remembered.take_from_shell(Shell { variables, is_in_project: true });
        assert_eq!(remembered.inherited, env(&[("A", "1"), ("DISPLAY", ":0")]));
    }

    #[test]
    fn a_daemon_drops_the_last_login_but_for_what_is_still_there() {
        let mut remembered =
            launched_from(&[("A", "1"), ("SSH_AUTH_SOCK", "/dev/null"), ("XAUTHORITY", "/gone/x")]);
        remembered.take_daemons_login(&env(&[("A", "2"), ("DISPLAY", ":1")]));
        let expected = env(&[("A", "1"), ("SSH_AUTH_SOCK", "/dev/null"), ("DISPLAY", ":1")]);
        assert_eq!(remembered.inherited, expected);
    }
}
