//! `import`.

use std::path::PathBuf;

use rig_api::{Imported, Mapping};
use rig_model::RigName;

use crate::context::{CommandResult, Context};
use crate::output::{Cell, Page, Show, Table, Tone};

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
    /// What was in folder OLD is now in NEW; remembered
    #[arg(long, value_name = "OLD=NEW", value_parser = mapping)]
    map: Vec<Mapping>,
    /// Give the rig this name instead of its own
    #[arg(long, value_name = "NAME")]
    name: Option<RigName>,
}

fn mapping(text: &str) -> Result<Mapping, &'static str> {
    let (old, new) = text.split_once('=').ok_or("write it as OLD=NEW")?;
    if !old.starts_with('/') {
        return Err("OLD must be an absolute path");
    }
    // A shell does not expand the `~` after an `=`.
    let new = match (new.strip_prefix("~/"), std::env::home_dir()) {
        (Some(rest), Some(home)) => home.join(rest),
        _ => new.into(),
    };
    Ok(Mapping {
        old: old.into(),
        new: std::path::absolute(new).map_err(|_| "NEW must be a path")?,
    })
}

impl Import {
    pub(crate) fn run(self, context: &Context) -> CommandResult {
        context.reply(&context.call(rig_api::Import {
            archive: self.file,
            mappings: self.map,
            name: self.name,
        })?)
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
