//! `tui`.

use crate::context::{Context, Outcome};
use crate::failure::Failure;

/// Open the dashboard
#[derive(Debug, clap::Args)]
pub(crate) struct Tui {}

impl Tui {
    pub(crate) fn run(self, _context: &Context) -> Outcome {
        Err(Failure::new("unavailable", "there is no dashboard yet", "Use `rig ps`."))
    }
}
