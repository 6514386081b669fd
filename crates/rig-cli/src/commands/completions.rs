//! `completions`.

use schemars::JsonSchema;
use serde::Serialize;

use crate::completion::Shell;
use crate::context::{CommandResult, Context};
use crate::output::{Page, Show};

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
