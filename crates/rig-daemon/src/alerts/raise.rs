//! Raises an alert when the state of a topic changes. The alert and the new state are written in
//! one transaction, so a crash neither loses an alert nor raises it twice.

use rig_core::DaemonCore;
use rig_home::crash_point;
use rig_model::{Address, RigName};
use rig_store::{EventKind, NewEvent};

use crate::error::Error;

/// What is currently true of one topic, such as whether a seat needs input.
pub(crate) struct TopicState<'a> {
    pub topic: &'a str,
    /// `None` if all is well.
    pub alert: Option<Alert>,
}

impl TopicState<'_> {
    fn as_stored(&self) -> Option<&str> {
        self.alert.as_ref().map(|alert| alert.state.as_str())
    }
}

pub(crate) struct Alert {
    /// An alert is raised only if this differs from the state last stored for its topic.
    pub state: String,
    pub kind: EventKind,
    pub reason: Option<String>,
    pub detail: String,
}

impl Alert {
    pub(crate) fn new(kind: EventKind, detail: String) -> Self {
        Self { state: kind.to_string(), kind, reason: None, detail }
    }
}

/// What an alert is about.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Subject<'a> {
    Home,
    Rig(&'a RigName),
    Seat(&'a Address),
}

impl Subject<'_> {
    /// Its name in the store.
    pub(crate) fn key(self) -> String {
        match self {
            Self::Home => String::new(),
            Self::Rig(rig) => rig.to_string(),
            Self::Seat(Address { rig, seat }) => format!("{rig}/{seat}"),
        }
    }

    /// Stores a topic's state. If the state has changed and has an alert, raises that.
    pub(crate) fn report(self, core: &DaemonCore, current: &TopicState<'_>) -> Result<(), Error> {
        let store = core.store();
        if store.alert_state(&self.key(), current.topic)?.as_deref() == current.as_stored() {
            return Ok(());
        }
        let Some(Alert { kind, reason, detail, .. }) = &current.alert else {
            return self.store_silently(core, current);
        };
        let (rig, seat) = match self {
            Self::Home => (None, None),
            Self::Rig(rig) => (Some(rig), None),
            Self::Seat(Address { rig, seat }) => (Some(rig), Some(seat)),
        };
        let detail = &core.redact(rig, detail);
        let event = NewEvent { kind: *kind, rig, seat, reason: reason.as_deref(), detail };
        store.transaction(|| {
            store.set_alert_state(&self.key(), current.topic, current.as_stored())?;
            store.journal_alert(event)
        })?;
        crash_point("alert.raised");
        Ok(())
    }

    /// Stores a topic's state without raising its alert.
    pub(crate) fn store_silently(
        self,
        core: &DaemonCore,
        current: &TopicState<'_>,
    ) -> Result<(), Error> {
        Ok(core.store().set_alert_state(&self.key(), current.topic, current.as_stored())?)
    }
}
