//! Alerts are journal events that also go out. Each is raised in the transaction that records the
//! change of state, so a crash neither loses it nor raises it twice.

mod courier;
mod send;

use rig_core::DaemonCore;
use rig_home::crash_point;
use rig_model::{Address, RigName};
use rig_store::{EventKind, NewEvent};

use crate::error::Error;

pub(crate) use self::courier::{Couriers, is_given_up};

/// How one topic stands, such as whether a seat needs input.
pub(crate) struct Concern<'a> {
    pub topic: &'a str,
    pub trouble: Option<Trouble>,
}

pub(crate) struct Trouble {
    /// Trouble in the same state as the last is no news.
    pub state: String,
    pub kind: EventKind,
    pub reason: Option<String>,
    pub detail: String,
}

impl Trouble {
    pub(crate) fn new(kind: EventKind, detail: String) -> Self {
        Self { state: kind.to_string(), kind, reason: None, detail }
    }
}

#[derive(Debug, Clone, Copy)]
pub(crate) enum Subject<'a> {
    Home,
    Rig(&'a RigName),
    Seat(&'a Address),
}

impl Subject<'_> {
    pub(crate) fn key(self) -> String {
        match self {
            Self::Home => String::new(),
            Self::Rig(rig) => rig.to_string(),
            Self::Seat(Address { rig, seat }) => format!("{rig}/{seat}"),
        }
    }

    /// Records how a topic stands, and raises an alert if it has changed to trouble.
    pub(crate) fn note(self, rigs: &DaemonCore, concern: &Concern<'_>) -> Result<(), Error> {
        let (store, key) = (rigs.store(), self.key());
        let state = concern.trouble.as_ref().map(|trouble| trouble.state.as_str());
        if store.concern(&key, concern.topic)?.as_deref() == state {
            return Ok(());
        }
        let Some(Trouble { kind, reason, detail, .. }) = &concern.trouble else {
            return self.overlook(rigs, concern);
        };
        let (rig, seat) = match self {
            Self::Home => (None, None),
            Self::Rig(rig) => (Some(rig), None),
            Self::Seat(Address { rig, seat }) => (Some(rig), Some(seat)),
        };
        let detail = &rigs.redact(rig, detail);
        store.transaction(|| {
            store.set_concern(&key, concern.topic, state)?;
            store.journal_alert(NewEvent {
                kind: *kind,
                rig,
                seat,
                reason: reason.as_deref(),
                detail,
            })
        })?;
        crash_point("alert.raised");
        Ok(())
    }

    /// Records how a topic stands, and raises nothing.
    pub(crate) fn overlook(self, rigs: &DaemonCore, concern: &Concern<'_>) -> Result<(), Error> {
        let state = concern.trouble.as_ref().map(|trouble| trouble.state.as_str());
        Ok(rigs.store().set_concern(&self.key(), concern.topic, state)?)
    }
}
