//! What happened, in order.

use rig_model::{Address, RigName, SeatId};
use rusqlite::params;

use crate::column::{Text, Time};
use crate::{Result, Store};

rig_model::words! {
    pub enum EventKind {
        /// A seat was launched, or could not be. The reason is its outcome.
        SeatSettled = "seat_settled",
        /// The reason is `clean`, `crashed` or `stopped`.
        SeatExited = "seat_exited",
        /// The reason is the new outcome, or why there is none.
        SeatReconciled = "seat_reconciled",
        SeatRemoved = "seat_removed",
        OccupantChanged = "occupant_changed",
        /// The reason is the rig's result, if it has one.
        AttemptFinished = "attempt_finished",
        RigStopped = "rig_stopped",
        SnapshotTaken = "snapshot_taken",
    }
}

#[derive(Debug, Clone, Copy)]
pub struct NewEvent<'a> {
    pub kind: EventKind,
    pub rig: Option<&'a RigName>,
    pub seat: Option<&'a SeatId>,
    pub reason: Option<&'a str>,
    pub detail: &'a str,
}

impl<'a> NewEvent<'a> {
    pub fn of_rig(
        kind: EventKind,
        rig: &'a RigName,
        reason: Option<&'a str>,
        detail: &'a str,
    ) -> Self {
        Self { kind, rig: Some(rig), seat: None, reason, detail }
    }

    pub fn of_seat(
        kind: EventKind,
        address: &'a Address,
        reason: Option<&'a str>,
        detail: &'a str,
    ) -> Self {
        Self { seat: Some(&address.seat), ..Self::of_rig(kind, &address.rig, reason, detail) }
    }
}

impl Store {
    pub fn journal(&self, event: NewEvent<'_>) -> Result<()> {
        let NewEvent { kind, rig, seat, reason, detail } = event;
        self.execute(
            "INSERT INTO events (at, kind, rig, seat, reason, detail) VALUES (?, ?, ?, ?, ?, ?)",
            params![Time::now(), Text(kind), rig.map(Text), seat.map(Text), reason, detail],
        )
        .map(drop)
    }
}
