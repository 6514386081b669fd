//! `adopt`.

use rig_model::ConversationId;

use crate::args::SeatArg;
use crate::context::{CommandResult, Context};

/// Make an existing conversation a seat's occupant, proven like any resume
#[derive(Debug, clap::Args)]
#[command(
    after_help = "Examples:\n  rig discover\n  rig adopt dev.impl 0b0e6a1c-52c8-4b0e-9d43-7c1f5a0e2f11"
)]
pub(crate) struct Adopt {
    #[command(flatten)]
    seat: SeatArg,
    /// The conversation, as `rig discover` lists it
    token: ConversationId,
}

impl Adopt {
    pub(crate) fn run(self, context: &Context) -> CommandResult {
        context.reply(&context.call_with_progress(rig_api::Adopt {
            seat: self.seat.into(),
            conversation: self.token,
        })?)
    }
}
