//! `transcript`.

use rig_model::Role;

use crate::args::SeatArg;
use crate::context::{CommandResult, Context};
use crate::output::{Cell, Page, Show, Tone};

/// Print a seat's conversation, from the vault if its file is gone
#[derive(Debug, clap::Args)]
#[command(
    after_help = "Examples:\n  rig transcript dev.impl\n  rig transcript dev.impl --grep migration --tail 5"
)]
pub(crate) struct Transcript {
    #[command(flatten)]
    seat: SeatArg,
    /// How many of the last messages
    #[arg(long, value_name = "N", default_value_t = 50)]
    tail: usize,
    /// Only messages that hold this text
    #[arg(long, value_name = "TEXT")]
    grep: Option<String>,
}

impl Transcript {
    pub(crate) fn run(self, context: &Context) -> CommandResult {
        context.reply(&context.call(rig_api::ReadTranscript {
            seat: self.seat.into(),
            tail: self.tail,
            grep: self.grep,
        })?)
    }
}

impl Show for rig_api::Transcript {
    fn show(&self, page: &mut Page) {
        if self.messages.len() < self.message_count || self.messages.is_empty() {
            page.cells([Cell::toned(
                format!("{} of {} messages", self.messages.len(), self.message_count),
                Tone::Quiet,
            )]);
        }
        for message in &self.messages {
            page.gap();
            let tone = if message.role == Role::User { Tone::Notable } else { Tone::Good };
            let time =
                message.timestamp.iter().map(|time| Cell::toned(format!("  {time}"), Tone::Quiet));
            page.cells([Cell::toned(message.role, tone)].into_iter().chain(time));
            page.line(message.text.trim_end());
        }
    }
}
