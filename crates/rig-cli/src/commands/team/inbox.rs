//! `inbox`.

use rig_model::shortened;
use rig_orchestrator::mail::{self, MessageStatus};

use super::suggest;
use crate::context::{Context, Outcome, chosen_rig};
use crate::output::{Cell, Page, Show, Table, Tone, Toned, ago};

/// How many of the messages that have arrived a table shows.
const RECENT: usize = 20;
const PREVIEW_CHARACTERS: usize = 48;

/// Show what became of each message, or cancel one that is held
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  rig inbox                       Every seat's mail; inside a seat, its own
  rig inbox dev.qa --cancel m-7   Take a held message back")]
pub(crate) struct Inbox {
    /// The recipient
    #[arg(value_name = "SEAT")]
    seat: Option<String>,
    /// Only this rig
    #[arg(long, value_name = "NAME")]
    rig: Option<String>,
    /// Take back the held message with this id
    #[arg(long, value_name = "ID")]
    cancel: Option<String>,
    /// List all that have arrived, as `--json` does, and not only the last 20
    #[arg(long, conflicts_with = "cancel")]
    all: bool,
}

impl Inbox {
    pub(crate) fn run(self, context: &Context) -> Outcome {
        let (rigs, rig) = (context.rigs()?, self.rig.as_deref());
        let own = context.env.get("RIG_SEAT").filter(|_| rig.is_none());
        let seats = match self.seat.as_deref().or(own) {
            Some(seat) => vec![rigs.find_seat(seat, context.scope(rig))?],
            None => rigs.store.seats(chosen_rig(&rigs, rig)?.as_ref())?,
        };
        context.reply(&match &self.cancel {
            Some(id) => rigs.cancel_message(&seats, id)?,
            None => {
                rigs.inbox(&seats, if self.all || context.json { usize::MAX } else { RECENT })?
            }
        })
    }
}

impl Show for mail::Inbox {
    fn show(&self, page: &mut Page) {
        if self.messages.is_empty() {
            page.line("No messages.");
            return page.next("rig send SEAT TEXT", "send one");
        }
        let mut table = Table::new(["ID", "TO", "FROM", "SENT", "STATUS", "TEXT"]);
        let mut reasons = Vec::new();
        for message in &self.messages {
            let reason = message.reason.map(|reason| format!(" ({reason})")).unwrap_or_default();
            let words: Vec<_> = message.preview.split_whitespace().collect();
            table.row([
                Cell::plain(&message.message_id),
                Cell::plain(&message.to),
                Cell::plain(&message.from),
                Cell::toned(ago(message.sent_at), Tone::Quiet),
                Cell::toned(format!("{}{reason}", message.status), message.status.tone()),
                shortened(&words.join(" "), PREVIEW_CHARACTERS).into(),
            ]);
            reasons.extend(message.reason.filter(|reason| !reasons.contains(reason)));
            if message.status == MessageStatus::Held {
                suggest(page, &message.to, message.reason);
            }
        }
        page.table(table);
        if !reasons.is_empty() {
            page.gap();
        }
        for reason in reasons {
            page.cells([Cell::toned(format!("{reason}: {}", reason.meaning()), Tone::Quiet)]);
        }
    }
}
