//! `export`.

use std::path::PathBuf;

use rig_api::{Exported, byte_size};
use rig_model::counted;

use crate::context::{CommandResult, Context};
use crate::output::{Cell, Page, Show, Tone};

/// Write a rig's spec and conversations to one checksummed file
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Secrets and the launch environment stay here. All that the agents have read is in the file, so
an export is refused if they have read a secret, and names it.

Examples:
  rig export shop shop.rig")]
pub(crate) struct Export {
    /// The rig
    #[arg(value_name = "NAME")]
    rig: String,
    /// The archive to write
    file: PathBuf,
    /// Replace the file if it exists
    #[arg(long)]
    force: bool,
    /// Write it even though its conversations hold secrets
    #[arg(long)]
    with_secrets: bool,
}

impl Export {
    pub(crate) fn run(self, context: &Context) -> CommandResult {
        let Self { rig, file, force, with_secrets } = self;
        context.reply(&context.call(rig_api::Export {
            rig,
            archive: file,
            may_replace: force,
            with_secrets,
        })?)
    }
}

impl Show for Exported {
    fn show(&self, page: &mut Page) {
        page.warnings(&self.warnings);
        let (seats, conversations) =
            (counted(self.node_count, "seat"), counted(self.conversation_count, "conversation"));
        let size = byte_size(self.bytes);
        page.cells([
            Cell::toned(&self.rig_name, Tone::Strong),
            format!(": wrote {seats} and {conversations} to {} ({size})", self.path.display())
                .into(),
        ]);
        let quoted = |text: &str| shlex::try_quote(text).map(String::from).unwrap_or_default();
        let (file, project) = (
            self.path.file_name().unwrap_or_default().to_string_lossy(),
            self.project.to_string_lossy(),
        );
        page.next(
            format!("rig import {} --map {}=NEW", quoted(&file), quoted(&project)),
            "on the other machine",
        );
    }
}
