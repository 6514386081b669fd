//! `man`.

use std::path::PathBuf;

use rig_home::At;
use rig_model::counted;
use schemars::JsonSchema;
use serde::Serialize;

use crate::context::{CommandResult, Context};
use crate::manual;
use crate::output::{Page, Show};

/// Write a man page for each command
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:\n  rig man ~/.local/share/man/man1")]
pub(crate) struct Man {
    /// The folder for them, which is created if need be
    #[arg(value_name = "DIR")]
    folder: PathBuf,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Pages {
    folder: PathBuf,
    pages: Vec<String>,
}

impl Man {
    pub(crate) fn run(self, context: &Context, top: clap::Command) -> CommandResult {
        std::fs::create_dir_all(&self.folder).at("create", &self.folder)?;
        let mut pages = Vec::new();
        for command in manual::every_command(top) {
            let name = manual::man_page_name(&command);
            let path = self.folder.join(&name);
            let written = manual::man_page(command).and_then(|page| std::fs::write(&path, page));
            written.at("write", &path)?;
            pages.push(name);
        }
        context.reply(&Pages { folder: self.folder, pages })
    }
}

impl Show for Pages {
    fn show(&self, page: &mut Page) {
        let pages = counted(self.pages.len(), "page");
        page.line(format!("Wrote {pages} to {}.", self.folder.display()));
        page.next("man rig", "read the first, if man searches that folder");
    }
}
