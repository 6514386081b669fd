//! A seat as it sees itself: its place in the team, and its work.

use rig_model::{Address, EdgeKind, Explain, RigName, Seat, SeatId, Status};
use rig_store::SeatRecord;
use rig_store::queue::Item;
use schemars::JsonSchema;
use serde::Serialize;

use super::items::seat_of;
use crate::mail::Sender;
use crate::{Error, Orchestrator};

#[derive(Debug, Clone, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Identity {
    pub identity: Member,
    /// What the last attempt found.
    pub restore_outcome: Option<Status>,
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

#[derive(Debug, Clone, Serialize, JsonSchema)]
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

#[derive(Debug, Clone, Default, Serialize, JsonSchema)]
pub struct Relations {
    pub outgoing: Vec<Relation>,
    pub incoming: Vec<Relation>,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Relation {
    pub kind: EdgeKind,
    /// The seat at the other end.
    pub logical_id: SeatId,
}

#[derive(Debug, thiserror::Error)]
#[error("this is not running in a seat of any rig")]
struct NotInASeat;

impl Explain for NotInASeat {
    fn code(&self) -> &'static str {
        "not_in_seat"
    }

    fn hint(&self) -> String {
        "Name a seat: in a tool's arguments, or as in `rig whoami --session SEAT` and `rig queue list --destination SEAT`."
            .to_owned()
    }
}

impl Orchestrator {
    /// The seat that a command runs in.
    pub fn own_seat(&self, sender: &Sender) -> Result<SeatRecord, Error> {
        self.existing_seat(seat_of(sender).ok_or_else(|| Error::Caused(Box::new(NotInASeat)))?)
    }

    /// By the stored spec as it is now, so that a grant ends as soon as it is taken back.
    pub fn manages_seats(&self, seat: &SeatRecord) -> Result<bool, Error> {
        Ok(!seat.is_dropped && self.store.definition(&seat.definition)?.manages_seats)
    }

    pub fn whoami(&self, seat: &SeatRecord) -> Result<Identity, Error> {
        let Address { rig, seat: id } = &seat.address;
        let team = self.store.team(&self.existing_rig(rig)?)?;
        let mut edges = Relations::default();
        for edge in team.edges {
            if edge.from == *id {
                edges.outgoing.push(Relation { kind: edge.kind, logical_id: edge.to });
            } else if edge.to == *id {
                edges.incoming.push(Relation { kind: edge.kind, logical_id: edge.from });
            }
        }
        let identity = member(rig, self.store.definition(&seat.definition)?);
        let peers = team.seats.into_iter().filter(|peer| peer.id != *id);
        let mut open_items = self.queue(&Sender::Person).open_items(&seat.address)?;
        open_items.iter_mut().try_for_each(|item| self.redact_unless_own(item, &mut []))?;
        Ok(Identity {
            identity,
            restore_outcome: seat.settled.as_ref().map(|settled| settled.standing.status),
            manages_seats: self.manages_seats(seat)?,
            reaches: self.other_rigs_of(seat)?,
            peers: peers.map(|peer| member(rig, peer)).collect(),
            edges,
            open_items,
        })
    }
}

fn member(rig: &RigName, seat: Seat) -> Member {
    Member {
        rig_name: rig.clone(),
        pod_id: seat.id.pod().to_owned(),
        member_id: seat.id.member().to_owned(),
        session_name: Address::new(rig, &seat.id).to_string(),
        logical_id: seat.id,
        runtime: seat.runtime,
        label: seat.label,
    }
}
