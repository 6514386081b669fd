//! `adopt`.

use rig_model::Token;

use crate::args::SeatArg;
use crate::context::{Context, Outcome};
use crate::output::{Show, Toned};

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
