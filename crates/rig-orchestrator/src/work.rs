//! Where restores meet the work queue.

use std::collections::BTreeMap;

use rig_model::{Address, RigName, SeatId, Standing};

use crate::{Error, Orchestrator};

pub(crate) const SERVES_MCP: bool = false;

impl Orchestrator {
    /// Each seat's open items, a line each, for its packet.
    pub(crate) fn open_work(&self, _rig: &RigName) -> Result<BTreeMap<SeatId, Vec<String>>, Error> {
        Ok(BTreeMap::new())
    }

    /// Called in the transaction that records a seat's new outcome, from an attempt or a reconciliation.
    pub(crate) fn announce_outcome(
        &self,
        _address: &Address,
        _standing: &Standing,
    ) -> Result<(), Error> {
        Ok(())
    }
}
