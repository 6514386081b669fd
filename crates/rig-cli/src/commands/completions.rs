//! `completions`.

use clap_complete::env::{Bash, EnvCompleter, Fish, Zsh};
use rig_api::Failure;
use schemars::JsonSchema;
use serde::Serialize;

use crate::context::{CommandResult, Context};
use crate::output::{self, Page, Show};

/// Print the script that lets a shell complete commands, rigs and seats
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  eval \"$(rig completions bash)\"    In ~/.bashrc
  eval \"$(rig completions zsh)\"     In ~/.zshrc, after compinit
  rig completions fish | source     In ~/.config/fish/config.fish")]
pub(crate) struct Completions {
    /// Your shell
    shell: Shell,
}

impl Completions {
    pub(crate) fn run(self, context: &Context) -> CommandResult {
        context.reply(&Script { script: self.shell.script()? })
    }
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Script {
    script: String,
}

impl Show for Script {
    fn show(&self, page: &mut Page) {
        page.line(&self.script);
    }
}

/// Set by the shell's script, to the shell's name.
pub(crate) const COMPLETE_VARIABLE: &str = "RIG_COMPLETE";

#[derive(Debug, Clone, Copy, clap::ValueEnum)]
pub(crate) enum Shell {
    Bash,
    Zsh,
    Fish,
}

impl Shell {
    pub(crate) fn script(self) -> Result<String, Failure> {
        let (shell, ending): (&dyn EnvCompleter, _) = match self {
            Self::Bash => (&Bash, "# Or bash splits an address at its @.\nshopt -u hostcomplete"),
            Self::Zsh => (
                &Zsh,
                "# Loaded from $fpath, this file is itself the first completion.\n\
                 if [[ ${funcstack[1]-} == _rig ]]; then _clap_dynamic_completer_rig \"$@\"; fi",
            ),
            Self::Fish => (&Fish, "# The candidates come from rig itself."),
        };
        let mut script = Vec::new();
        output::check_write(shell.write_registration(
            COMPLETE_VARIABLE,
            "rig",
            "rig",
            "rig",
            &mut script,
        ))?;
        Ok(format!("{}\n{ending}", String::from_utf8_lossy(&script).trim()))
    }
}
