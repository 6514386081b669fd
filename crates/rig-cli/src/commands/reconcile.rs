//! `reconcile`.

use rig_api::{Offer, ReconcileReport};
use rig_model::{Address, OutcomeReason};

use super::receipt::checks_table;
use crate::args::SeatArg;
use crate::context::{CommandResult, Context};
use crate::output::{Cell, Page, Show, Tone};

/// Check a failed or attention_required seat again, after you have acted in its pane
#[derive(Debug, clap::Args)]
#[command(
    after_help = "Examples:\n  rig attach dev.impl       Answer its dialog, then leave with Ctrl-b d\n  rig reconcile dev.impl"
)]
pub(crate) struct Reconcile {
    #[command(flatten)]
    seat: SeatArg,
}

impl Reconcile {
    pub(crate) fn run(self, context: &Context) -> CommandResult {
        context.reply(&context.call(rig_api::Reconcile { seat: self.seat.into() })?)
    }
}

impl Show for ReconcileReport {
    fn show(&self, page: &mut Page) {
        page.table(checks_table(&self.checks));
        page.gap();
        let lead = if self.upgraded { ": " } else { ": still " };
        let reason = self.reason.as_ref().map_or_else(String::new, |reason| format!(" ({reason})"));
        page.cells([
            Cell::toned(&self.logical_id, Tone::Strong),
            lead.into(),
            Cell::word(self.status),
            reason.into(),
        ]);
        if let Some(loss) = &self.loss {
            page.cells([Cell::toned("With loss: ", Tone::Warning), loss.to_string().into()]);
        }
        if let Some(OutcomeReason::NotUpgraded(check)) = self.reason {
            let address = Address::new(&self.rig_name, &self.logical_id);
            for offer in Offer::for_failed_check(check) {
                page.remedy(&offer.remedy(&address));
            }
        }
    }

    fn needs_a_person(&self) -> bool {
        !self.upgraded
    }
}
