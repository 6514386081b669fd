//! A runtime's program: what is known about it, where it is installed, and what it answers when
//! asked for its version or its login. No question here calls a model.

use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::time::Duration;

use rig_host::process::run_with_deadline;
use rig_model::Env;

use crate::error::LaunchError;
use crate::text::path_text;

const ANSWER_TIMEOUT: Duration = Duration::from_secs(20);
/// How far from the end of its screen a runtime gives its reason for ending.
const LAST_LINES: usize = 15;

#[derive(Debug)]
pub struct About {
    /// The runtime's name in messages.
    pub title: &'static str,
    pub program: &'static str,
    pub npm_package: &'static str,
    pub tested_version: &'static str,
    /// Variables besides `HOME` that move the config folder.
    pub config_variables: &'static [&'static str],
    /// Variables that a running agent sets for its children. No seat inherits them.
    pub session_markers: &'static [&'static str],
    /// Variables that turn the transcript off. No seat inherits them either.
    pub transcript_switches: &'static [&'static str],
    /// Whether it reports every turn. If so, a turn with no report came from another process.
    pub reports_every_turn: bool,
    /// Whether it prints this line as it ends because it cannot reach its service.
    pub says_offline: fn(line: &str) -> bool,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Login {
    /// It has credentials, or needs none. Only a turn shows that they work.
    Present,
    /// With the command that logs in.
    Missing {
        command: String,
    },
    Unknown(String),
}

/// A login that processes which start together would race to refresh. Its path only names it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum LoginRefresh {
    Due(PathBuf),
    /// Its age cannot be read, as in a keyring.
    Possible(PathBuf),
}

impl About {
    /// The absolute path of the runtime's program on the `PATH` of `env`.
    pub fn locate(&self, env: &Env, cwd: &Path) -> Result<String, LaunchError> {
        let remedy = format!(
            "Install {} with `npm install -g {}`, or add its folder to PATH.",
            self.title, self.npm_package
        );
        locate(self.program, env, cwd)
            .ok_or_else(|| LaunchError::ProgramMissing { program: self.program.into(), remedy })
    }

    /// Every program of that name on the `PATH` of `env`, in order.
    pub fn locate_all(&self, env: &Env, cwd: &Path) -> Vec<PathBuf> {
        let found = which::which_in_all(self.program, env.get("PATH"), cwd);
        found.into_iter().flatten().map(|program| cwd.join(program)).collect()
    }

    /// The version of the program on the `PATH` of `env`, or why it could not be learned.
    pub fn installed_version(&self, env: &Env) -> Result<String, String> {
        let output = self.ask(env, &["--version"])?;
        let answer = String::from_utf8_lossy(&output.stdout);
        let is_version =
            |word: &&str| word.starts_with(|c: char| c.is_ascii_digit()) && word.contains('.');
        match answer.split_whitespace().find(is_version) {
            Some(version) if output.status.success() => Ok(version.to_owned()),
            _ => Err(self.no_answer("--version", &output)),
        }
    }

    /// Whether the last screen of a runtime that has ended blames the network.
    pub fn ended_offline(&self, screen: &str) -> bool {
        let lines = screen.lines().rev().map(str::trim).filter(|line| !line.is_empty());
        lines.take(LAST_LINES).any(self.says_offline)
    }

    pub(crate) fn ask(&self, env: &Env, args: &[&str]) -> Result<Output, String> {
        // Outside any project, since a project's settings could run commands.
        let root = Path::new("/");
        let mut command = Command::new(self.locate(env, root).map_err(|error| error.to_string())?);
        command.args(args).env_clear().envs(&env.0).current_dir(root);
        run_with_deadline(command, &[], ANSWER_TIMEOUT)
            .map_err(|error| format!("`{} {}`: {error}", self.program, args.join(" ")))
    }

    /// The error for an output that cannot be understood.
    pub(crate) fn no_answer(&self, asked: &str, output: &Output) -> String {
        let errors = String::from_utf8_lossy(&output.stderr);
        let said =
            errors.lines().rfind(|line| !line.trim().is_empty()).unwrap_or("no error message");
        format!(
            "`{} {asked}` gave no answer that rig knows ({}): {said}",
            self.program, output.status
        )
    }
}

pub(crate) fn locate(program: &str, env: &Env, cwd: &Path) -> Option<String> {
    which::which_in(program, env.get("PATH"), cwd).ok().map(|found| path_text(&cwd.join(found)))
}
