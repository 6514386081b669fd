//! `export` and `import`.

use std::path::PathBuf;

use rig_keep::{ExportRequest, Exported, ImportRequest, Imported, Mapping, byte_size};
use rig_model::{RigName, counted};

use crate::context::{Context, Outcome};
use crate::output::{Cell, Page, Show, Table, Tone};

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
    pub(crate) fn run(self, context: &Context) -> Outcome {
        let rigs = context.rigs()?;
        let Self { rig, file, force, with_secrets } = self;
        let request = ExportRequest { target: &file, may_replace: force, with_secrets };
        context.reply(&rig_keep::export(&rigs, rigs.find_rig(Some(&rig))?, &request)?)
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

/// Take in a rig that `export` wrote, without launching it
#[derive(Debug, clap::Args)]
#[command(after_help = "\
The spec in an archive names commands to run, so import only what you trust.

Examples:
  rig import shop.rig
  rig import shop.rig --map /old/shop=~/src/shop    The project is in another folder here")]
pub(crate) struct Import {
    /// The archive to read
    file: PathBuf,
    /// What was in folder OLD is now in NEW
    #[arg(long, value_name = "OLD=NEW")]
    map: Vec<Mapping>,
    /// Give the rig this name instead of its own
    #[arg(long, value_name = "NAME")]
    name: Option<RigName>,
}

impl Import {
    pub(crate) fn run(self, context: &Context) -> Outcome {
        let request = ImportRequest {
            archive: &self.file,
            mappings: &self.map,
            name: self.name,
            caller: &context.env,
        };
        context.reply(&rig_keep::import(context.home()?, request)?)
    }
}

impl Show for Imported {
    fn show(&self, page: &mut Page) {
        page.warnings(&self.warnings);
        let mut table = Table::new(["SEAT", "RUNTIME", "MESSAGES", "FOLDER"]);
        for node in &self.nodes {
            table.row([
                Cell::plain(&node.logical_id),
                Cell::plain(&node.runtime),
                Cell::maybe(node.resume_token.as_ref().map(|_| Cell::plain(node.message_count))),
                Cell::plain(node.cwd.display()),
            ]);
        }
        page.table(table);
        page.gap();
        page.cells([
            Cell::toned(&self.rig_name, Tone::Strong),
            ": imported; nothing was launched".into(),
        ]);
        page.next(format!("rig up {}", self.rig_name), "resume it here");
    }
}
