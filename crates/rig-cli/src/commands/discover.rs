//! `discover`.

use std::path::PathBuf;

use rig_api::DiscoveredConversation;
use rig_home::At;
use rig_model::Answer;

use crate::context::{CommandResult, Context};
use crate::output::{Cell, Page, Show, Table, Tone, ago};

const PROMPT_WIDTH: usize = 70;

/// List your conversations for a folder, so that a seat can adopt one
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:\n  rig discover\n  rig discover ~/code/shop")]
pub(crate) struct Discover {
    /// The folder that they were begun in
    #[arg(value_name = "DIR", default_value = ".")]
    folder: PathBuf,
}

impl Discover {
    pub(crate) fn run(self, context: &Context) -> CommandResult {
        let folder = self.folder.canonicalize().at("find", &self.folder)?;
        context.reply(&context.call(rig_api::Discover { folder })?)
    }
}

impl Show for Vec<DiscoveredConversation> {
    fn show(&self, page: &mut Page) {
        if self.is_empty() {
            return page.line("No conversation was begun in that folder.");
        }
        let mut table = Table::new(["TOKEN", "RUNTIME", "USED", "OPEN", "FIRST PROMPT"]);
        for found in self {
            let open = match (&found.seat, found.open) {
                (Some(seat), _) => Cell::toned(page.seat(seat), Tone::Notable),
                (None, Answer::No) => Cell::plain("no"),
                (None, answer) => Cell::toned(answer, Tone::Warning),
            };
            let prompt = found
                .first_prompt
                .iter()
                .flat_map(|prompt| prompt.split_whitespace())
                .collect::<Vec<_>>()
                .join(" ");
            let prompt = rig_model::shortened(&prompt, PROMPT_WIDTH);
            table.row([
                Cell::plain(&found.resume_token),
                Cell::plain(&found.runtime),
                ago(found.modified_at).into(),
                open,
                prompt.into(),
            ]);
        }
        page.table(table);
        page.next("rig adopt SEAT TOKEN", "give one that is not open to a seat");
    }
}
