//! `ps`.

use std::collections::BTreeSet;

use rig_core::{PaneQuery, RigStatus, SeatStatus};
use rig_model::SeatState;

use crate::context::{Context, Done, Outcome, chosen_rig};
use crate::output::{self, Cell, Page, Show, Table, Tone};

/// Show what every seat is doing now, and what its last restore found
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:\n  rig ps\n  rig ps --nodes --rig shop --json")]
pub(crate) struct Ps {
    /// With --json, list seats in place of rigs
    #[arg(long)]
    nodes: bool,
    /// Only this rig
    #[arg(long, value_name = "NAME")]
    rig: Option<String>,
}

impl Ps {
    pub(crate) fn run(self, context: &Context) -> Outcome {
        let asked = PaneQuery::start(&context.home()?);
        let rigs = context.rigs_to_read()?;
        let only = chosen_rig(&rigs, self.rig.as_deref())?;
        let status = rigs.status_after(Some(asked), only.as_ref())?;
        if self.nodes && context.json {
            output::print_json(&status.iter().flat_map(|rig| &rig.seats).collect::<Vec<_>>())?;
            return Ok(Done::Well);
        }
        context.reply(&status)
    }
}

impl Show for Vec<RigStatus> {
    fn show(&self, page: &mut Page) {
        if self.is_empty() {
            page.line("There are no rigs.");
            page.next("rig init && rig up", "start one in this folder");
        }
        let warnings: BTreeSet<_> = self.iter().flat_map(|rig| rig.warnings.clone()).collect();
        page.warnings(&Vec::from_iter(warnings));
        for rig in self {
            page.gap();
            let counts = format!(
                ": {}, {} of {} seats running",
                rig.status, rig.running_count, rig.node_count
            );
            let result = rig
                .rig_result
                .into_iter()
                .flat_map(|result| ["; last restore ".into(), Cell::word(result)]);
            page.cells(
                [Cell::toned(&rig.rig_name, Tone::Strong), counts.into()].into_iter().chain(result),
            );
            let mut table = Table::new(["SEAT", "RUNTIME", "STATE", "RESTORE", "NOTE"]);
            for seat in &rig.seats {
                let outcome = Cell::maybe(seat.restore_outcome.map(Cell::word));
                table.row([
                    Cell::plain(&seat.logical_id),
                    Cell::plain(&seat.runtime),
                    Cell::word(seat.state),
                    outcome,
                    note(seat, rig),
                ]);
                match seat.state {
                    SeatState::NeedsInput => page
                        .next(format!("rig attach {}", seat.canonical_session_name), "answer it"),
                    SeatState::Exited => {
                        page.next(format!("rig up {}", rig.rig_name), "bring back what has exited")
                    }
                    _ if seat.needs_attention && seat.warnings.is_empty() => {
                        page.next(
                            format!("rig reconcile {}", seat.canonical_session_name),
                            "check it again",
                        );
                    }
                    _ => {}
                }
            }
            page.table(table);
        }
    }
}

fn note(seat: &SeatStatus, rig: &RigStatus) -> Cell {
    let own = seat.warnings.iter().filter(|warning| !rig.warnings.contains(warning)).cloned();
    let notes: Vec<_> = seat.problem().into_iter().chain(own).collect();
    match seat.recorded_messages {
        _ if !notes.is_empty() => Cell::toned(notes.join("\n"), Tone::Warning),
        0 => Cell::plain(""),
        count => Cell::toned(format!("{} kept", rig_model::counted(count, "message")), Tone::Quiet),
    }
}
