//! `remove`.

use rig_api::RemoveReport;

use crate::args::SeatArg;
use crate::context::{CommandResult, Context};
use crate::output::{Page, Show};

/// Stop and forget a seat that is no longer in its spec
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:\n  rig remove dev.qa")]
pub(crate) struct Remove {
    #[command(flatten)]
    seat: SeatArg,
}

impl Remove {
    pub(crate) fn run(self, context: &Context) -> CommandResult {
        context.reply(&context.call(rig_api::Remove { seat: self.seat.into() })?)
    }
}

impl Show for RemoveReport {
    fn show(&self, page: &mut Page) {
        page.warnings(&self.warnings);
        page.line(format!("Removed {} from {}.", self.logical_id, self.rig_name));
        if let Some(token) = &self.resume_token {
            page.next(format!("rig adopt SEAT {token}"), "give its conversation to another seat");
        }
    }
}
