//! `spec validate`.

use std::path::PathBuf;

use rig_api::ValidSpec;
use rig_model::counted;

use crate::context::{CommandResult, Context};
use crate::output::{Page, Show};

/// Work with spec files
#[derive(Debug, clap::Subcommand)]
#[command(after_help = "Examples:\n  rig spec validate")]
pub(crate) enum Command {
    /// Check a rig.yaml or an agent.yaml, with every file that it names
    #[command(
        after_help = "Examples:\n  rig spec validate\n  rig spec validate agents/qa/agent.yaml"
    )]
    Validate {
        /// The spec, or its folder [default: this project's]
        file: Option<PathBuf>,
    },
}

impl Command {
    pub(crate) fn run(self, context: &Context) -> CommandResult {
        let Self::Validate { file } = self;
        let file = match file {
            Some(file) => file,
            None => context.call(rig_api::FindSpec)?.unwrap_or_else(|| "rig.yaml".into()),
        };
        context.reply(&context.call(rig_api::ValidateSpec { file })?)
    }
}

impl Show for ValidSpec {
    fn show(&self, page: &mut Page) {
        page.warnings(&self.warnings.iter().map(ToString::to_string).collect::<Vec<_>>());
        match &self.seats {
            Some(seats) => page.line(format!(
                "The rig {} is valid, with {}.",
                self.name,
                counted(seats.len(), "seat")
            )),
            None => page.line(format!("The agent {} is valid.", self.name)),
        }
    }
}
