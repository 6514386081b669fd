//! Commands for messages between seats.

use crate::context::{Context, Outcome};

#[derive(Debug, clap::Subcommand)]
pub(crate) enum Command {}

impl Command {
    pub(crate) fn run(self, _context: &Context) -> Outcome {
        match self {}
    }
}

#[cfg(test)]
pub(crate) fn schemas() -> crate::schemas::Schemas {
    Vec::new()
}
