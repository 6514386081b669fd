//! `drill`.

use std::sync::Arc;
use std::time::Duration;

use rig_api::{DrillReport, Monitor};
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

use crate::args::seconds;
use crate::context::{CommandResult, Context};
use crate::output::{Cell, Page, Show, Table, Tone};

/// Rehearse a restore on copies, against a stub model, at no cost in tokens
#[derive(Debug, clap::Args)]
#[command(after_help = "\
It uses none of your logins, hooks, MCP servers or tools, and leaves live seats alone.

Examples:
  rig drill         After upgrading a runtime, see that it still loads every message
  rig drill shop")]
pub(crate) struct Drill {
    /// The rig [default: this project's]
    #[arg(value_name = "NAME")]
    rig: Option<String>,
    /// How long each runtime may take [default: 120]
    #[arg(long, value_name = "S", value_parser = seconds)]
    timeout: Option<Duration>,
}

impl Drill {
    pub(crate) fn run(self, context: &Context) -> CommandResult {
        let is_interrupted = &Arc::default();
        for signal in [SIGHUP, SIGINT, SIGTERM] {
            // Without the handler, the next drill clears up after this one.
            let _ = signal_hook::flag::register(signal, Arc::clone(is_interrupted));
        }
        let request = rig_api::Drill { rig: self.rig, timeout: self.timeout };
        let monitor = Monitor { is_interrupted, ..Monitor::default() };
        context.reply(&context.client.call_with(request, monitor)?)
    }
}

impl Show for DrillReport {
    fn show(&self, page: &mut Page) {
        if self.nodes.is_empty() {
            return page.line(format!("{} has no agent seats to rehearse.", self.rig_name));
        }
        let mut table = Table::new(["SEAT", "RUNTIME", "VERSION", "DRILL", "MESSAGES", "DETAIL"]);
        for node in &self.nodes {
            table.row([
                Cell::plain(&node.logical_id),
                Cell::plain(&node.runtime),
                Cell::maybe(node.runtime_version.as_ref().map(Cell::plain)),
                if node.passed {
                    Cell::toned("passed", Tone::Good)
                } else {
                    Cell::toned("failed", Tone::Bad)
                },
                format!("{} of {}", node.received_messages, node.expected_messages).into(),
                Cell::plain(&node.detail),
            ]);
        }
        page.table(table);
        if !self.passed {
            page.next(
                format!("rig restore-check --rig {}", self.rig_name),
                "if that passes, suspect the runtime's version",
            );
        }
    }

    fn needs_a_person(&self) -> bool {
        !self.passed
    }
}
