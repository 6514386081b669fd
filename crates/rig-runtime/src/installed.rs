//! Questions that only the installed program can answer. None of them spends a token.

use std::path::Path;
use std::process::{Command, Output};
use std::time::Duration;

use rig_host::process::run_with_deadline;
use rig_model::Env;

use crate::About;

const PATIENCE: Duration = Duration::from_secs(20);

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

impl About {
    /// The version of the program on the `PATH` of `env`, or why it could not be learned.
    pub fn installed_version(&self, env: &Env) -> Result<String, String> {
        let output = self.ask(env, &["--version"])?;
        let answer = String::from_utf8_lossy(&output.stdout);
        let is_version =
            |word: &&str| word.starts_with(|c: char| c.is_ascii_digit()) && word.contains('.');
        let version =
            answer.split_whitespace().find(is_version).filter(|_| output.status.success());
        version.map(str::to_owned).ok_or_else(|| self.no_answer("--version", &output))
    }

    pub(crate) fn ask(&self, env: &Env, args: &[&str]) -> Result<Output, String> {
        // Away from any project, whose settings could run something.
        let nowhere = Path::new("/");
        let mut command =
            Command::new(self.locate(env, nowhere).map_err(|error| error.to_string())?);
        command.args(args).env_clear().envs(&env.0).current_dir(nowhere);
        run_with_deadline(command, &[], PATIENCE)
            .map_err(|error| format!("`{} {}`: {error}", self.program, args.join(" ")))
    }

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
