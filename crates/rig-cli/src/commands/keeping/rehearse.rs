//! `restore-check` and `drill`.

use std::sync::Arc;
use std::time::Duration;

use rig_keep::{DRILL_TIMEOUT, DrillRequest, Forecast, Verdict};
use rig_model::{Address, counted};
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

use crate::context::{Context, Outcome, chosen_rig, seconds};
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
    pub(crate) fn run(self, context: &Context) -> Outcome {
        let rigs = context.rigs()?;
        let only = chosen_rig(&rigs, self.rig.as_deref())?;
        context.reply(&rig_keep::restore_check(&rigs, only.as_ref(), &context.env)?)
    }
}

impl Toned for Verdict {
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
            return page.next("rig init && rig up", "start a team in this repository");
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
        let back = self.nodes.iter().filter(|node| node.verdict != Verdict::NotRestorable).count();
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
        self.verdict == Verdict::NotRestorable
    }
}

/// Rehearse a restore on copies, against a stub model, at no cost in tokens
#[derive(Debug, clap::Args)]
#[command(after_help = "\
It uses none of your logins, hooks, MCP servers or tools, and leaves live seats alone.

Examples:
  rig drill         After upgrading a runtime, see that it still loads every message
  rig drill shop")]
pub(crate) struct Drill {
    /// The rig [default: that of ./rig.yaml]
    #[arg(value_name = "NAME")]
    rig: Option<String>,
    /// How long each runtime may take [default: 120]
    #[arg(long, value_name = "S", value_parser = seconds)]
    timeout: Option<Duration>,
}

impl Drill {
    pub(crate) fn run(self, context: &Context) -> Outcome {
        let rigs = context.rigs()?;
        let rig = &rigs.find_rig(self.rig.as_deref())?.name;
        let is_interrupted = &Arc::default();
        for signal in [SIGHUP, SIGINT, SIGTERM] {
            // Without the handler, the next drill clears up after this one.
            let _ = signal_hook::flag::register(signal, Arc::clone(is_interrupted));
        }
        let timeout = self.timeout.unwrap_or(DRILL_TIMEOUT);
        context.reply(&rig_keep::drill(
            &rigs,
            &DrillRequest { rig, caller: &context.env, timeout, is_interrupted },
        )?)
    }
}

impl Show for rig_keep::Drill {
    fn show(&self, page: &mut Page) {
        if self.nodes.is_empty() {
            return page.line(format!("{} has no agent seats to rehearse.", self.rig_name));
        }
        let mut table = Table::new(["SEAT", "RUNTIME", "DRILL", "MESSAGES", "DETAIL"]);
        for node in &self.nodes {
            table.row([
                Cell::plain(&node.logical_id),
                Cell::plain(&node.runtime),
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
