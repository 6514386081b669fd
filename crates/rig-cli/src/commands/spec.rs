//! `spec validate`.

use std::path::PathBuf;

use rig_api::ValidSpec;
use rig_model::counted;

use crate::context::{CommandResult, Context};
use crate::output::{Cell, Page, Show, Table, Tone};

/// Work with spec files
#[derive(Debug, clap::Subcommand)]
#[command(after_help = "Examples:\n  rig spec validate")]
pub(crate) enum Command {
    /// Check a rig.yaml or an agent.yaml, with every file that it names, and whether each seat could be launched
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
        let Some(seats) = &self.seats else {
            return page.line(format!("The agent {} is valid.", self.name));
        };
        let (name, seats) = (&self.name, counted(seats.len(), "seat"));
        if self.refused.is_empty() {
            return page.line(format!("The rig {name} is valid, with {seats}."));
        }
        let mut table = Table::new(["SEAT", "REASON", "DETAIL"]);
        for seat in &self.refused {
            let reason = Cell::toned(seat.reason, Tone::Bad);
            table.row([Cell::plain(&seat.logical_id), reason, Cell::plain(&seat.detail)]);
        }
        page.table(table);
        page.gap();
        let refused = self.refused.len();
        page.line(format!(
            "The rig {name} is valid, but {refused} of its {seats} cannot be launched."
        ));
    }

    fn needs_a_person(&self) -> bool {
        !self.refused.is_empty()
    }
}
