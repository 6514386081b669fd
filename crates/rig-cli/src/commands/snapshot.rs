//! `snapshot` and `snapshot list`.

use rig_api::{SnapshotReport, SnapshotSummary};

use crate::context::{CommandResult, Context};
use crate::output::{Cell, Page, Show, Table, Tone, ago};

/// Save a rig's roster and occupants, and copy what is new into the vault
#[derive(Debug, clap::Args)]
#[command(
    args_conflicts_with_subcommands = true,
    after_help = "Examples:\n  rig snapshot shop\n  rig snapshot list shop"
)]
pub(crate) struct Snapshot {
    /// The rig [default: this project's]
    #[arg(value_name = "NAME")]
    rig: Option<String>,
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Debug, clap::Subcommand)]
enum Command {
    /// List a rig's snapshots, newest first
    #[command(after_help = "Examples:\n  rig snapshot list shop")]
    List {
        /// The rig [default: this project's]
        #[arg(value_name = "NAME")]
        rig: Option<String>,
    },
}

impl Snapshot {
    pub(crate) fn run(self, context: &Context) -> CommandResult {
        match self.command {
            Some(Command::List { rig }) => {
                context.reply(&context.call(rig_api::ListSnapshots { rig })?)
            }
            None => context.reply(&context.call(rig_api::TakeSnapshot { rig: self.rig })?),
        }
    }
}

impl Show for SnapshotReport {
    fn show(&self, page: &mut Page) {
        page.warnings(&self.warnings);
        page.cells([
            Cell::toned(&self.rig_name, Tone::Strong),
            format!(": snapshot {}", self.snapshot_id).into(),
        ]);
    }
}

impl Show for Vec<SnapshotSummary> {
    fn show(&self, page: &mut Page) {
        if self.is_empty() {
            page.line("No snapshots.");
            return page.next("rig snapshot NAME", "take one; `rig down` does too");
        }
        let mut table = Table::new(["SNAPSHOT", "KIND", "TAKEN", "HOLDS"]);
        for snapshot in self {
            let (seats, messages) = (
                rig_model::counted(snapshot.node_count, "seat"),
                rig_model::counted(snapshot.message_count, "message"),
            );
            let holds = if snapshot.corrupt {
                Cell::toned("corrupt", Tone::Bad)
            } else {
                format!("{seats}, {messages}").into()
            };
            table.row([
                Cell::plain(snapshot.snapshot_id),
                Cell::plain(snapshot.kind),
                ago(snapshot.created_at).into(),
                holds,
            ]);
        }
        page.table(table);
        if let Some(newest) = self.iter().find(|snapshot| !snapshot.corrupt) {
            page.next(
                format!("rig restore {}", newest.snapshot_id),
                "restore one, once the rig is down",
            );
        }
    }
}
