//! `whoami`.

use rig_api::{Relation, SeatIdentity, SeatRef};
use rig_model::Address;

use crate::context::{CommandResult, Context};
use crate::output::{Cell, Page, Show, Table, Tone};

/// Show the seat that this runs in, its peers and its open work
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:\n  rig whoami\n  rig whoami --session dev.qa --json")]
pub(crate) struct Whoami {
    /// Answer for this seat
    #[arg(long, value_name = "SEAT")]
    session: Option<String>,
}

impl Whoami {
    pub(crate) fn run(self, context: &Context) -> CommandResult {
        context.reply(&context.call(rig_api::Whoami { seat: SeatRef::typed_or_own(self.session) })?)
    }
}

impl Show for SeatIdentity {
    fn show(&self, page: &mut Page) {
        let own = &self.identity;
        let mut grant = if self.manages_seats { "; it manages seats" } else { "" }.to_owned();
        grant.extend(self.reaches.iter().map(|rig| format!("; it reaches rig {rig}")));
        page.cells([
            Cell::toned(Address::new(&own.rig_name, &own.logical_id), Tone::Strong),
            format!(", on {}{grant}", own.runtime).into(),
        ]);
        let mut table = Table::new(["PEER", "RUNTIME", "LABEL", "EDGES"]);
        for peer in &self.peers {
            let is_its = |edge: &&Relation| edge.logical_id == peer.logical_id;
            let outgoing = self.edges.outgoing.iter().filter(is_its);
            let incoming = self.edges.incoming.iter().filter(is_its);
            let edges: Vec<_> = outgoing
                .map(|edge| format!("{} {} it", own.logical_id, edge.kind))
                .chain(incoming.map(|edge| format!("it {} {}", edge.kind, own.logical_id)))
                .collect();
            table.row([
                Cell::plain(&peer.logical_id),
                Cell::plain(&peer.runtime),
                Cell::maybe(peer.label.as_ref().map(Cell::plain)),
                edges.join("; ").into(),
            ]);
        }
        if !self.peers.is_empty() {
            page.gap();
            page.table(table);
        }
        page.gap();
        self.open_items.show(page);
    }
}
