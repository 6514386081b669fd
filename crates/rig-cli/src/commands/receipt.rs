//! `receipt list`, `show` and `verify`.

use rig_api::{AttemptState, AttemptSummary, ShownReceipt, Verification};
use rig_model::{AttemptId, CheckResult, Checks, OutcomeKind};

use crate::args::SeatArg;
use crate::context::{CommandResult, Context};
use crate::output::{Cell, Page, Show, Table, Tone, ago};

/// The evidence that each attempt left for each seat
#[derive(Debug, clap::Subcommand)]
#[command(after_help = "Examples:\n  rig receipt list\n  rig receipt show dev.impl")]
pub(crate) enum Command {
    /// List attempts, newest first
    #[command(after_help = "Examples:\n  rig receipt list --rig shop --limit 5")]
    List {
        /// Only this rig
        #[arg(long, value_name = "NAME")]
        rig: Option<String>,
        /// How many attempts
        #[arg(long, value_name = "N", default_value_t = 20)]
        limit: u32,
    },
    /// Show a seat's five checks, repairs and boundaries
    #[command(
        after_help = "Examples:\n  rig receipt show dev.impl\n  rig receipt show dev.impl --attempt 3 --json"
    )]
    Show(ReceiptArgs),
    /// Check that receipts and packets are unedited, and that the vault still holds what they describe
    #[command(
        after_help = "Examples:\n  rig receipt verify\n  rig receipt verify dev.impl --attempt 3"
    )]
    Verify {
        /// Only this seat's
        #[arg(value_name = "SEAT")]
        seat: Option<String>,
        /// Only this rig's
        #[arg(long, value_name = "NAME")]
        rig: Option<String>,
        /// Only this attempt's
        #[arg(long, value_name = "N")]
        attempt: Option<AttemptId>,
    },
}

#[derive(Debug, clap::Args)]
pub(crate) struct ReceiptArgs {
    #[command(flatten)]
    seat: SeatArg,
    /// The attempt [default: the newest]
    #[arg(long, value_name = "N")]
    attempt: Option<AttemptId>,
}

impl Command {
    pub(crate) fn run(self, context: &Context) -> CommandResult {
        match self {
            Self::List { rig, limit } => {
                context.reply(&context.call(rig_api::ListAttempts { rig, limit })?)
            }
            Self::Show(ReceiptArgs { seat, attempt }) => {
                context.reply(&context.call(rig_api::ShowReceipt { seat: seat.into(), attempt })?)
            }
            Self::Verify { seat, rig, attempt } => {
                context.reply(&context.call(rig_api::VerifyReceipts { seat, rig, attempt })?)
            }
        }
    }
}

impl Show for Vec<AttemptSummary> {
    fn show(&self, page: &mut Page) {
        let Some(newest) = self.first() else { return page.line("There has been no attempt yet.") };
        let mut table = Table::new(["ATTEMPT", "RIG", "STARTED", "RESULT", "SEATS"]);
        for attempt in self {
            let result = match (attempt.state, attempt.rig_result) {
                (AttemptState::Finished, result) => {
                    result.map_or_else(|| Cell::toned("launched", Tone::Notable), Cell::word)
                }
                (state, _) => Cell::toned(state, Tone::Warning),
            };
            let counts = OutcomeKind::ALL.iter().map(|&status| {
                (attempt.nodes.iter().filter(|it| it.status == status).count(), status)
            });
            let seats: Vec<_> = counts
                .filter(|(count, _)| *count > 0)
                .map(|(count, status)| format!("{count} {status}"))
                .collect();
            table.row([
                Cell::plain(attempt.attempt_id),
                Cell::plain(&attempt.rig_name),
                ago(attempt.started_at).into(),
                result,
                seats.join(", ").into(),
            ]);
        }
        page.table(table);
        if let Some(node) = newest.nodes.first() {
            page.next(
                format!(
                    "rig receipt show {}@{} --attempt {}",
                    node.logical_id, newest.rig_name, newest.attempt_id
                ),
                "read one",
            );
        }
    }
}

pub(crate) fn checks_table(checks: &Checks) -> Table {
    let mut table = Table::new(["CHECK", "RESULT", "EVIDENCE"]);
    for (name, check) in checks.each() {
        table.row([name.as_str().into(), Cell::word(check.result), Cell::plain(&check.detail)]);
    }
    table
}

fn section(page: &mut Page, heading: &str, items: impl IntoIterator<Item = String>) {
    for (index, item) in items.into_iter().enumerate() {
        if index == 0 {
            page.gap();
            page.cells([Cell::toned(heading, Tone::Quiet)]);
        }
        page.line(format!("  {item}"));
    }
}

impl Show for ShownReceipt {
    fn show(&self, page: &mut Page) {
        let receipt = &self.receipt;
        let reason =
            receipt.reason.as_ref().map_or_else(String::new, |reason| format!(" ({reason})"));
        page.cells([
            Cell::toned(page.seat(&receipt.address), Tone::Strong),
            ": ".into(),
            Cell::word(receipt.outcome),
            format!("{reason}, {}", receipt.detail).into(),
        ]);
        let version = receipt
            .runtime_version
            .as_ref()
            .map_or_else(String::new, |version| format!(" {version}"));
        let token = receipt
            .resume_token
            .as_ref()
            .map_or_else(String::new, |token| format!(", conversation {token}"));
        let about = format!(
            "attempt {}, {}, {}{version}{token}",
            receipt.attempt_id,
            ago(receipt.timings.started_at),
            receipt.runtime
        );
        page.cells([Cell::toned(about, Tone::Quiet)]);
        page.gap();
        page.table(checks_table(&receipt.checks));
        if !receipt.boundaries.is_empty() {
            let mut table = Table::new(["BOUNDARY", "STATE", "DETAIL"]);
            receipt.boundaries.iter().for_each(|it| {
                table.row([Cell::plain(it.owner), Cell::word(it.state), Cell::plain(&it.detail)])
            });
            page.gap();
            page.table(table);
        }
        section(
            page,
            "REPAIRS",
            receipt.repairs.iter().map(|repair| {
                let aside = repair
                    .set_aside
                    .as_ref()
                    .map_or_else(String::new, |path| format!("; the damaged bytes are in {path}"));
                format!("{}{aside}", repair.detail)
            }),
        );
        section(page, "LOSS", receipt.loss.iter().map(ToString::to_string));
        section(page, "IN FLIGHT", receipt.in_flight.iter().map(|call| {
            format!(
                "{} `{}`\n    started {}, received {}, effect observed {}, confirmed {}, recorded {}",
                call.tool, call.input, call.started, call.received, call.effect_observed, call.confirmed, call.recorded
            )
        }));
        section(page, "CAVEATS", receipt.caveats.iter().cloned());
        let screen = receipt
            .pane
            .iter()
            .flat_map(|pane| &pane.last_screen)
            .flat_map(|screen| screen.lines());
        section(
            page,
            "LAST SCREEN",
            screen.filter(|line| !line.trim().is_empty()).map(str::to_owned),
        );
        section(
            page,
            "RECONCILIATIONS",
            self.reconciliations.iter().map(|it| {
                let reason =
                    it.reason.as_ref().map_or_else(String::new, |reason| format!(" ({reason})"));
                format!(
                    "{}: {}{}{reason}",
                    ago(it.at),
                    if it.upgraded { "" } else { "still " },
                    it.status
                )
            }),
        );
        if receipt.checks.history.result == CheckResult::Passed {
            section(page, "NOT SHOWN BY THESE CHECKS", receipt.not_shown.iter().cloned());
        }
    }
}

impl Show for Verification {
    fn show(&self, page: &mut Page) {
        let mut table = Table::new(["ATTEMPT", "SEAT", "PROBLEM"]);
        let faulty: Vec<_> =
            self.receipts.iter().filter(|receipt| !receipt.problems.is_empty()).collect();
        for receipt in &faulty {
            let address = rig_model::Address::new(&receipt.rig_name, &receipt.logical_id);
            table.row([
                Cell::plain(receipt.attempt_id),
                Cell::plain(address),
                Cell::toned(receipt.problems.join("\n"), Tone::Bad),
            ]);
        }
        if !faulty.is_empty() {
            page.table(table);
            page.gap();
            page.next("rig state check", "check the database and the vault");
        }
        page.line(format!(
            "{} of {} verified.",
            self.receipts.len() - faulty.len(),
            rig_model::counted(self.receipts.len(), "receipt")
        ));
        let forgotten = self.receipts.iter().filter(|receipt| receipt.forgotten).count();
        if forgotten > 0 {
            page.line(format!(
                "{forgotten} of them forgotten: no packet or copy is left to check."
            ));
        }
    }

    fn needs_a_person(&self) -> bool {
        !self.valid
    }
}
