//! `inspect`.

use rig_api::Inspection;
use rig_model::spec::Conflict;
use schemars::JsonSchema;
use serde::Serialize;

use crate::context::{CommandResult, Context};
use crate::output::{Cell, Page, Show, Table, Tone};

/// Show what each seat is given, and from where
#[derive(Debug, clap::Args)]
#[command(
    after_help = "Examples:\n  rig inspect\n  rig inspect rig.yaml --conflicts    Exit 1 if two sources give a seat one name"
)]
pub(crate) struct Inspect {
    /// A spec, or the name of a rig for its stored spec [default: this project's]
    #[arg(value_name = "SPEC|NAME")]
    target: Option<String>,
    /// List only the names that two sources give one seat
    #[arg(long)]
    conflicts: bool,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Conflicts {
    rig_name: rig_model::RigName,
    conflicts: Vec<Conflict>,
}

impl Inspect {
    pub(crate) fn run(self, context: &Context) -> CommandResult {
        let inspection = context.call(rig_api::Inspect { spec_or_name: self.target })?;
        if self.conflicts {
            return context.reply(&Conflicts {
                rig_name: inspection.rig_name,
                conflicts: inspection.conflicts,
            });
        }
        context.reply(&inspection)
    }
}

impl Show for Inspection {
    fn show(&self, page: &mut Page) {
        page.warnings(&self.warnings);
        for node in &self.nodes {
            page.gap();
            page.cells([
                Cell::toned(&node.logical_id, Tone::Strong),
                format!(": {} in {}", node.runtime, node.cwd.display()).into(),
            ]);
            let mut table = Table::new(["KIND", "NAME", "FROM"]);
            for item in &node.given {
                let version =
                    item.version.as_ref().map_or_else(String::new, |version| format!(" {version}"));
                let tone = if item.shadowed { Tone::Warning } else { Tone::Plain };
                table.row([
                    Cell::plain(&item.kind),
                    Cell::toned(&item.name, tone),
                    format!("{}{version}", item.source).into(),
                ]);
            }
            if !node.given.is_empty() {
                page.table(table);
            }
        }
    }
}

impl Show for Conflicts {
    fn show(&self, page: &mut Page) {
        if self.conflicts.is_empty() {
            return page.line("There are no conflicts.");
        }
        let mut table = Table::new(["SEAT", "KIND", "NAME", "WINNER", "DIFFER IN", "SOURCES"]);
        for conflict in &self.conflicts {
            let differences = match (conflict.arguments_differ, conflict.tools_differ) {
                (true, true) => "arguments, tools",
                (true, false) => "arguments",
                (false, true) => "tools",
                (false, false) => "neither",
            };
            let sources =
                conflict.sources.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ");
            let Conflict { seat, kind, name, winner, .. } = conflict;
            table.row([
                Cell::plain(seat),
                Cell::plain(kind),
                Cell::plain(name),
                Cell::plain(winner),
                differences.into(),
                sources.into(),
            ]);
        }
        page.table(table);
        page.gap();
        page.line("Each stays reachable as source:name. To end a clash, take one out of the profile's `uses`.");
    }

    fn needs_a_person(&self) -> bool {
        !self.conflicts.is_empty()
    }
}
