//! `restore-check`.

use rig_api::{Forecast, Restorability};
use rig_model::{Address, counted};

use crate::context::{CommandResult, Context};
use crate::output::{Cell, Page, Show, Table, Tone, Toned};

/// Tell whether each seat would come back if the power went now
#[derive(Debug, clap::Args)]
#[command(after_help = "\
It changes nothing, and exits with 1 if a seat is not_restorable.

Examples:
  rig restore-check
  rig restore-check --rig shop --json    With the evidence of every check")]
pub(crate) struct RestoreCheck {
    /// Only this rig
    #[arg(long, value_name = "NAME")]
    rig: Option<String>,
}

impl RestoreCheck {
    pub(crate) fn run(self, context: &Context) -> CommandResult {
        context.reply(&context.call(rig_api::RestoreCheck { rig: self.rig })?)
    }
}

impl Toned for Restorability {
    fn tone(&self) -> Tone {
        match self {
            Self::Restorable => Tone::Good,
            Self::WithCaveats => Tone::Warning,
            Self::NotRestorable => Tone::Bad,
        }
    }
}

impl Show for Forecast {
    fn show(&self, page: &mut Page) {
        if self.nodes.is_empty() {
            page.line("There are no rigs to check.");
            return page.suggest_a_first_team();
        }
        let mut table = Table::new(["SEAT", "VERDICT", "EVIDENCE"]);
        for node in &self.nodes {
            // The first check says what would be done; of the others, only the troubles are news.
            let shown =
                node.checks.iter().enumerate().filter(|(at, it)| *at == 0 || it.remedy.is_some());
            let lines = shown.map(|(_, check)| match &check.remedy {
                Some(remedy) => {
                    format!("{}: {}. {remedy}", check.check, check.evidence.trim_end_matches('.'))
                }
                None => check.evidence.clone(),
            });
            let address = Address::new(&node.rig_name, &node.logical_id);
            table.row([
                Cell::plain(address),
                Cell::word(node.verdict),
                lines.collect::<Vec<_>>().join("\n").into(),
            ]);
        }
        page.table(table);
        page.gap();
        let back =
            self.nodes.iter().filter(|node| node.verdict != Restorability::NotRestorable).count();
        let seats = counted(self.nodes.len(), "seat");
        page.cells([
            Cell::word(self.verdict),
            format!(": {back} of {seats} would come back.").into(),
        ]);
        for node in
            self.nodes.iter().filter(|node| node.resume_token.is_some() && !self.needs_a_person())
        {
            page.next(format!("rig drill {}", node.rig_name), "see that the runtimes load it all");
        }
    }

    fn needs_a_person(&self) -> bool {
        self.verdict == Restorability::NotRestorable
    }
}
