//! The seats of every rig, and the order in which they are listed.

use rig_api::{RigOverview, RigState, RigStatus, SeatOverview, SeatStatus};
use rig_model::{Address, RigName};

pub(crate) struct SeatList {
    pub rigs: Vec<RigOverview>,
}

pub(crate) enum Row<'a> {
    /// Heads the seats that need a person, of whatever rig.
    NeedsYou,
    Rig(&'a RigStatus),
    Seat(&'a SeatOverview),
    Gap,
}

impl<'a> Row<'a> {
    pub(crate) fn seat(&self) -> Option<&'a SeatOverview> {
        if let Self::Seat(seat) = self { Some(seat) } else { None }
    }
}

impl SeatList {
    pub(crate) fn seats(&self) -> impl Iterator<Item = &SeatOverview> {
        self.rigs.iter().flat_map(|rig| &rig.seats)
    }

    pub(crate) fn rig(&self, name: &RigName) -> Option<&RigOverview> {
        self.rigs.iter().find(|rig| rig.status.rig_name == *name)
    }

    pub(crate) fn seat(&self, address: &Address) -> Option<&SeatOverview> {
        self.rig(&address.rig)?.seats.iter().find(|seat| seat.address == *address)
    }

    /// The seats that match every word of `filter`: those that need a person, then each rig's rest.
    pub(crate) fn rows(&self, filter: &str) -> Vec<Row<'_>> {
        let filter = filter.to_lowercase();
        let matches = |seat: &&SeatOverview| {
            filter.split_whitespace().all(|word| searchable(&seat.status).contains(word))
        };
        let urgent = self.seats().filter(|seat| seat.status.needs_attention).filter(matches);
        let mut rows: Vec<_> = urgent.map(Row::Seat).collect();
        if !rows.is_empty() {
            rows.insert(0, Row::NeedsYou);
        }
        let (stopped, others): (Vec<_>, Vec<_>) =
            self.rigs.iter().partition(|rig| rig.status.status == RigState::Stopped);
        for rig in others.into_iter().chain(stopped) {
            let calm = rig.seats.iter().filter(|seat| !seat.status.needs_attention).filter(matches);
            let calm: Vec<_> = calm.map(Row::Seat).collect();
            if filter.is_empty() || !calm.is_empty() {
                rows.push(Row::Rig(&rig.status));
                rows.extend(calm);
            }
        }
        rows
    }
}

/// With an empty row before each heading but the first.
pub(crate) fn spaced(rows: Vec<Row<'_>>) -> Vec<Row<'_>> {
    let mut spaced = Vec::new();
    for row in rows {
        if row.seat().is_none() && !spaced.is_empty() {
            spaced.push(Row::Gap);
        }
        spaced.push(row);
    }
    spaced
}

fn searchable(seat: &SeatStatus) -> String {
    let SeatStatus { logical_id, rig_name, canonical_session_name, runtime, state, .. } = seat;
    let outcome = seat.restore_outcome.map_or("", |it| it.as_str());
    format!("{logical_id}@{rig_name} {canonical_session_name} {runtime} {state} {outcome}")
        .to_lowercase()
}
