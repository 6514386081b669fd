//! One reading of every rig, and the order in which its seats are listed.

use std::collections::BTreeMap;

use rig_core::mail::InboxMessage;
use rig_core::{RigState, RigStatus, SeatStatus};
use rig_model::{Address, RigName};
use rig_store::queue::Item;

#[derive(Default)]
pub(crate) struct Board {
    pub rigs: Vec<RigStatus>,
    /// Each seat's open work.
    pub items: BTreeMap<Address, Vec<Item>>,
    /// What has yet to reach each seat.
    pub mail: BTreeMap<Address, Vec<InboxMessage>>,
}

pub(crate) enum Row<'a> {
    /// Heads the seats that need a person, of whatever rig.
    Calling,
    Rig(&'a RigStatus),
    Seat(&'a SeatStatus),
    Gap,
}

impl<'a> Row<'a> {
    pub(crate) fn seat(&self) -> Option<&'a SeatStatus> {
        if let Self::Seat(seat) = self { Some(seat) } else { None }
    }
}

impl Board {
    pub(crate) fn seats(&self) -> impl Iterator<Item = &SeatStatus> {
        self.rigs.iter().flat_map(|rig| &rig.seats)
    }

    pub(crate) fn rig(&self, name: &RigName) -> Option<&RigStatus> {
        self.rigs.iter().find(|rig| rig.rig_name == *name)
    }

    pub(crate) fn seat(&self, address: &Address) -> Option<&SeatStatus> {
        self.rig(&address.rig)?.seats.iter().find(|seat| seat.address() == address)
    }

    pub(crate) fn items_of(&self, seat: &SeatStatus) -> &[Item] {
        self.items.get(seat.address()).map_or(&[], Vec::as_slice)
    }

    pub(crate) fn mail_of(&self, seat: &SeatStatus) -> &[InboxMessage] {
        self.mail.get(seat.address()).map_or(&[], Vec::as_slice)
    }

    /// The seats that match every word of `filter`: those that need a person, then each rig's rest.
    pub(crate) fn rows(&self, filter: &str) -> Vec<Row<'_>> {
        let filter = filter.to_lowercase();
        let matches = |seat: &&SeatStatus| {
            filter.split_whitespace().all(|word| searchable(seat).contains(word))
        };
        let calling = self.seats().filter(|seat| seat.needs_attention).filter(matches);
        let mut rows: Vec<_> = calling.map(Row::Seat).collect();
        if !rows.is_empty() {
            rows.insert(0, Row::Calling);
        }
        let (stopped, others): (Vec<_>, Vec<_>) =
            self.rigs.iter().partition(|rig| rig.status == RigState::Stopped);
        for rig in others.into_iter().chain(stopped) {
            let calm = rig.seats.iter().filter(|seat| !seat.needs_attention).filter(matches);
            let calm: Vec<_> = calm.map(Row::Seat).collect();
            if filter.is_empty() || !calm.is_empty() {
                rows.push(Row::Rig(rig));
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
        spaced.extend((row.seat().is_none() && !spaced.is_empty()).then_some(Row::Gap));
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
