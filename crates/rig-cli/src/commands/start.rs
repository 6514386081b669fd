//! `start`.

use rig_api::{RefusedRig, StartReport, UpReport};

use crate::args::choices::Timeout;
use crate::context::{CommandResult, Context};
use crate::output::{Cell, Page, Show, Tone};

/// Restore every rig that was running and was not stopped on purpose
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:\n  rig start    After a reboot")]
pub(crate) struct Start {
    #[command(flatten)]
    timeout: Timeout,
}

impl Start {
    pub(crate) fn run(self, context: &Context) -> CommandResult {
        context
            .reply(&context.call_with_progress(rig_api::Start { timeout: self.timeout.timeout })?)
    }
}

impl Show for StartReport {
    fn show(&self, page: &mut Page) {
        if self.rigs.is_empty() {
            page.line("No rig was left running, so there is nothing to restore.");
        }
        for report in &self.rigs {
            page.gap();
            report.show(page);
        }
        for RefusedRig { rig_name, error } in &self.refused {
            page.gap();
            page.cells([
                format!("{rig_name}: ").into(),
                Cell::toned("not restored", Tone::Bad),
                format!(": {}. {}", error.message, error.hint).into(),
            ]);
        }
    }

    fn needs_a_person(&self) -> bool {
        !self.refused.is_empty() || self.rigs.iter().any(UpReport::needs_a_person)
    }
}
