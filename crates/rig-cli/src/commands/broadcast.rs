//! `broadcast`.

use rig_api::{BroadcastReport, FindRig, Sent};

use crate::args::message::Message;
use crate::context::{CommandResult, Context};
use crate::output::mail::follow_up;
use crate::output::{Cell, Page, Show, Table, Tone};

/// Send a message to every agent seat of a rig or pod
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  rig broadcast 'main has moved; rebase before you push'
  rig broadcast --rig shop --pod dev --file plan.md")]
pub(crate) struct Broadcast {
    #[command(flatten)]
    message: Message,
    /// The rig [default: the sending seat's, this project's, or the only one]
    #[arg(long, value_name = "NAME")]
    rig: Option<String>,
    /// Only the seats of this pod
    #[arg(long, value_name = "POD")]
    pod: Option<String>,
}

impl Broadcast {
    pub(crate) fn run(self, context: &Context) -> CommandResult {
        if self.message.needs_input() {
            context.call(FindRig { rig: self.rig.clone() })?;
        }
        context.reply(&context.call(rig_api::Broadcast {
            rig: self.rig,
            pod: self.pod,
            message: self.message.read()?,
        })?)
    }
}

impl Show for BroadcastReport {
    fn show(&self, page: &mut Page) {
        let mut table = Table::new(["SEAT", "STATUS", "DETAIL"]);
        for sent in &self.results {
            let detail = sent.detail.as_deref().unwrap_or_default();
            table.row([page.seat(&sent.to).into(), Cell::word(sent.status), detail.into()]);
            follow_up(sent, page);
        }
        for seat in &self.skipped {
            let skipped = Cell::toned("skipped", Tone::Quiet);
            table.row([page.seat(&seat.to).into(), skipped, Cell::plain(&seat.reason)]);
        }
        page.table(table);
    }

    fn needs_a_person(&self) -> bool {
        self.results.iter().any(Sent::needs_a_person)
    }
}
