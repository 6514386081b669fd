//! An entry of the journal.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Address, RigName, SeatId};

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Event {
    /// Its place in the journal.
    pub id: i64,
    /// The same each time that it is listed or sent, and for no other event.
    pub replay_id: String,
    #[schemars(with = "String")]
    pub at: Timestamp,
    /// An open set of words.
    pub kind: String,
    pub rig_name: Option<RigName>,
    pub logical_id: Option<SeatId>,
    pub reason: Option<String>,
    pub detail: String,
}

impl Event {
    /// The address of its seat, or else the name of its rig.
    pub fn subject(&self) -> Option<String> {
        let rig = self.rig_name.as_ref()?;
        let seat = self.logical_id.as_ref();
        Some(seat.map_or_else(|| rig.to_string(), |seat| Address::new(rig, seat).to_string()))
    }
}
