//! `adopt`.

use rig_model::Token;

use crate::args::SeatArg;
use crate::context::{Context, Outcome};
use crate::output::{Show, Toned};

/// Make an existing conversation a seat's occupant, proven like any resume
#[derive(Debug, clap::Args)]
#[command(
    after_help = "Examples:\n  rig discover\n  rig adopt dev.impl 0b0e6a1c-52c8-4b0e-9d43-7c1f5a0e2f11"
)]
pub(crate) struct Adopt {
    #[command(flatten)]
    seat: SeatArg,
    /// The conversation, as `rig discover` lists it
    token: Token,
}

impl Adopt {
    pub(crate) fn run(self, context: &Context) -> Outcome {
        context.reply(&context.call_with_progress(rig_api::Adopt {
            seat: self.seat.into(),
            conversation: self.token,
        })?)
    }
}
