//! The journal of what has happened.

use rig_model::{Event, RigName};
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct ListEvents {
    /// Without one, a seat's own rig, or for the operator every rig.
    pub rig: Option<String>,
    pub start: EventsStart,
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub enum EventsStart {
    /// With the newest so many.
    Newest(u32),
    /// After the event that has this id.
    After(u32),
}

/// Lists what has happened since an earlier reply.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct MoreEvents {
    pub rig: Option<RigName>,
    pub after: i64,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct EventPage {
    /// Oldest first.
    pub events: Vec<Event>,
    pub more: MoreEvents,
}
