//! `init`.

use clap::builder::{PossibleValuesParser, TypedValueParser};
use rig_api::{CreatedSpec, Template};

use crate::args::current_folder;
use crate::context::{CommandResult, Context};
use crate::output::{Cell, Page, Show, Table, Tone};

/// Write a rig.yaml for the agents that are installed. It never overwrites
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  rig init                    One agent writes, and another checks
  rig init --template solo    One agent
  rig init --template team    A lead, a writer, a reviewer and a tester")]
pub(crate) struct Init {
    /// The team to start from
    #[arg(long, default_value_t = Template::Pair, value_parser = template())]
    template: Template,
}

fn template() -> impl TypedValueParser<Value = Template> {
    PossibleValuesParser::new(Template::ALL.iter().map(|it| it.as_str())).try_map(|it| it.parse())
}

impl Init {
    pub(crate) fn run(self, context: &Context) -> CommandResult {
        context.reply(
            &context.call(rig_api::Init { folder: current_folder()?, template: self.template })?,
        )
    }
}

impl Show for CreatedSpec {
    fn show(&self, page: &mut Page) {
        page.cells([
            "Wrote rig.yaml for the rig ".into(),
            Cell::toned(&self.rig_name, Tone::Strong),
            ". The roles are in it, and yours to edit.".into(),
        ]);
        page.gap();
        let mut table = Table::new(["SEAT", "RUNTIME"]);
        for node in &self.nodes {
            table.row([Cell::plain(&node.logical_id), Cell::plain(&node.runtime)]);
        }
        page.table(table);
        if self.needs_trust {
            page.next("rig up --trust", "start it, and tell the agents that you trust this folder");
        } else {
            page.next("rig up", "start it");
        }
    }
}
