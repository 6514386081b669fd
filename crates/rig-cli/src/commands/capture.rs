//! `capture`.

use crate::args::SeatArg;
use crate::context::{CommandResult, Context};
use crate::output::{Page, Show};

/// Print a seat's screen, also after it has exited
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:\n  rig capture dev.impl\n  rig capture dev.web --lines 500")]
pub(crate) struct Capture {
    #[command(flatten)]
    seat: SeatArg,
    /// How many lines, scrollback included
    #[arg(long, value_name = "N", default_value_t = 50)]
    lines: usize,
}

impl Capture {
    pub(crate) fn run(self, context: &Context) -> CommandResult {
        context.reply(
            &context.call(rig_api::CaptureScreen { seat: self.seat.into(), lines: self.lines })?,
        )
    }
}

impl Show for rig_api::Capture {
    fn show(&self, page: &mut Page) {
        page.line(&self.content);
    }
}
