//! `down`.

use std::io::IsTerminal;
use std::time::Duration;

use rig_api::{DownReport, DownScope, Failure, ListUnfinished};
use rig_model::{RigName, SeatId, counted};

use crate::args::seconds;
use crate::context::{CommandResult, Context};
use crate::output;
use crate::output::{Cell, Page, Show, Tone};

/// Stop every process of a rig, and take a snapshot
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  rig down                    Stop this project's team
  rig down shop --wait 120    Let open turns finish first
  rig down --seat dev.qa      Park one seat until the next `rig up`")]
pub(crate) struct Down {
    /// The rig [default: this project's]
    #[arg(value_name = "NAME")]
    rig: Option<String>,
    /// Wait this long for open turns to finish
    #[arg(long, value_name = "S", value_parser = seconds)]
    wait: Option<Duration>,
    /// Stop only this seat
    #[arg(long, value_name = "SEAT")]
    seat: Vec<String>,
    /// Also delete all that rig keeps of it: vault, receipts, snapshots, mail and queue
    #[arg(long, conflicts_with = "seat")]
    delete: bool,
    /// Do not ask before deleting open work items and undelivered mail
    #[arg(long, requires = "delete")]
    yes: bool,
}

impl Down {
    pub(crate) fn run(mut self, context: &Context) -> CommandResult {
        let is_interactive = std::io::stdin().is_terminal() && std::io::stderr().is_terminal();
        if self.delete && !self.yes && is_interactive {
            let unfinished = context.call(ListUnfinished { rig: self.rig.clone() })?;
            confirm_loss(&unfinished.rig, &unfinished.lines)?;
            // The answer is about this rig, whatever this folder has come to mean meanwhile.
            self.rig = Some(unfinished.rig.to_string());
        }
        let scope = if self.delete {
            DownScope::RigAndState
        } else if self.seat.is_empty() {
            DownScope::Rig
        } else {
            DownScope::Seats(self.seat)
        };
        context.reply(&context.call(rig_api::Down {
            rig: self.rig,
            scope,
            wait: self.wait.unwrap_or_default(),
        })?)
    }
}

fn confirm_loss(rig: &RigName, unfinished: &[String]) -> Result<(), Failure> {
    unfinished.iter().for_each(|what| output::warn(&format!("this would delete {what}")));
    if unfinished.is_empty() || output::confirm(&format!("Delete {rig} all the same?")) {
        return Ok(());
    }
    Err(Failure::new(
        "not_confirmed",
        format!("rig {rig} was not stopped or deleted"),
        format!("`rig down {rig}` stops it and keeps everything."),
    ))
}

impl Show for DownReport {
    fn show(&self, page: &mut Page) {
        page.warnings(&self.warnings);
        let stopped = match self.stopped.as_slice() {
            [] => "nothing was running".to_owned(),
            [seat] => format!("stopped {seat}"),
            seats => format!("stopped {}", counted(seats.len(), "seat")),
        };
        let kept = match self.snapshot_id {
            Some(id) => format!("snapshot {id}"),
            None if self.deleted => "deleted; the runtimes' own transcripts remain".to_owned(),
            None => "no snapshot".to_owned(),
        };
        page.cells([
            Cell::toned(&self.rig_name, Tone::Strong),
            format!(": {stopped}; {kept}").into(),
        ]);
        if !self.cut_off.is_empty() {
            let seats = self.cut_off.iter().map(SeatId::as_str).collect::<Vec<_>>().join(", ");
            page.cells([
                Cell::toned("Cut off in mid-turn: ", Tone::Warning),
                format!("{seats}. `--wait S` lets turns finish.").into(),
            ]);
        }
        if !self.deleted {
            page.next(format!("rig up {}", self.rig_name), "bring it back");
        }
    }

    fn needs_a_person(&self) -> bool {
        self.snapshot_id.is_none() && !self.deleted
    }
}
