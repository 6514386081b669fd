//! Who is calling, and which seats they may name.

use rig_core::mail::Sender;
use rig_core::{Orchestrator, Scope};
use rig_home::Home;
use rig_model::{Address, RigName};
use rig_store::SeatRecord;

use crate::McpError;

pub(crate) struct Caller {
    pub rigs: Orchestrator,
    pub sender: Sender,
}

impl Caller {
    /// `own_seat` is `RIG_SEAT`. Without it, the server works for the person.
    pub(crate) fn new(home: Home, own_seat: Option<&str>) -> Result<Self, McpError> {
        let rigs = Orchestrator::open_or_empty(home)?.called_by(own_seat)?;
        Ok(Self { sender: rigs.sender(), rigs })
    }

    pub(crate) fn seat(&self, typed: &str) -> Result<SeatRecord, McpError> {
        Ok(self.rigs.find_seat(typed, Scope::default())?)
    }

    pub(crate) fn seat_or_own(&self, typed: Option<&str>) -> Result<SeatRecord, McpError> {
        typed.map_or_else(|| Ok(self.rigs.own_seat(&self.sender)?), |typed| self.seat(typed))
    }

    /// The rig that is named, else the caller's, else that of `./rig.yaml`.
    pub(crate) fn rig(&self, typed: Option<&str>) -> Result<RigName, McpError> {
        let own = self.rigs.caller().map(|address| address.rig.as_str());
        Ok(self.rigs.find_rig(typed.or(own))?.name)
    }

    pub(crate) fn manages_seats(&self) -> Result<bool, McpError> {
        let Some(address) = self.rigs.caller() else { return Ok(false) };
        Ok(self.rigs.manages_seats(&self.rigs.existing_seat(address)?)?)
    }

    /// Another seat of the caller's own rig.
    pub(crate) fn teammate(&self, typed: &str) -> Result<Address, McpError> {
        let (own, seat) = (self.seat_or_own(None)?.address, self.seat(typed)?.address);
        if seat.rig != own.rig {
            Err(McpError::OtherRig { seat, own: own.rig })
        } else if seat == own {
            Err(McpError::Itself)
        } else {
            Ok(seat)
        }
    }
}
