//! A seat as it sees itself.

use rig_model::{EdgeKind, OutcomeKind, RigName, SeatId};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::names::SeatRef;
use crate::queue::Item;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Whoami {
    pub seat: SeatRef,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "Identity")]
pub struct SeatIdentity {
    pub identity: Member,
    /// What the last attempt found.
    pub restore_outcome: Option<OutcomeKind>,
    /// Whether its MCP tools may stop, launch and remove seats.
    pub manages_seats: bool,
    /// The rigs that it may reach besides its own.
    pub reaches: Vec<RigName>,
    /// The other seats of its rig.
    pub peers: Vec<Member>,
    pub edges: Relations,
    /// Without their bodies.
    pub open_items: Vec<Item>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Member {
    pub rig_name: RigName,
    pub logical_id: SeatId,
    pub pod_id: String,
    pub member_id: String,
    /// The seat's address.
    pub session_name: String,
    pub runtime: String,
    pub label: Option<String>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct Relations {
    pub outgoing: Vec<Relation>,
    pub incoming: Vec<Relation>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Relation {
    pub kind: EdgeKind,
    /// The seat at the other end.
    pub logical_id: SeatId,
}
