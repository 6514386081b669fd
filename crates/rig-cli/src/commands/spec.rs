//! `spec validate`.

use std::path::PathBuf;

use rig_core::with_spec_options;
use rig_model::{SeatId, counted};
use rig_spec::{Problem, Validated};
use schemars::JsonSchema;
use serde::Serialize;

use crate::context::{Context, Outcome};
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
        /// The spec, or its folder
        #[arg(default_value = "rig.yaml")]
        file: PathBuf,
    },
}

/// A spec with problems is an error instead, with exit status 2.
#[derive(Serialize, JsonSchema)]
pub(crate) struct Valid {
    valid: bool,
    name: String,
    /// Null for an agent.
    seats: Option<Vec<SeatId>>,
    warnings: Vec<Problem>,
}

impl Command {
    pub(crate) fn run(self, context: &Context) -> Outcome {
        let Self::Validate { file } = self;
        let (name, seats, warnings) = match with_spec_options(&context.env, None, None, |it| {
            rig_spec::validate(&file, it)
        })? {
            Validated::Rig(rig) => (
                rig.team.name.to_string(),
                Some(rig.team.seats.into_iter().map(|it| it.id).collect()),
                rig.warnings,
            ),
            Validated::Agent { name, warnings } => (name, None, warnings),
        };
        context.reply(&Valid { valid: true, name, seats, warnings })
    }
}

impl Show for Valid {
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
