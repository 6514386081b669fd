//! A change of conversation that a launcher saw, and did not live to put in the database.

use rig_host::process::presence;
use rig_model::{Presence, RigName, Token};
use rig_seat::{LiveStatus, RunDir};
use rig_store::SeatRecord;

use crate::{Error, Orchestrator};

pub(crate) fn unsaved_occupant(seat: &SeatRecord, status: &LiveStatus) -> Option<Token> {
    let is_of_launch = seat.launch.as_ref().is_some_and(|launch| launch.id == status.launch);
    let token = status.unsaved_occupant.clone()?;
    (is_of_launch && presence(&status.launcher) == Presence::Gone).then_some(token)
}

impl Orchestrator {
    /// Needs the rig's lock. Returns whether there was any.
    pub(crate) fn save_unsaved_occupants(&self, rig: &RigName) -> Result<bool, Error> {
        let mut has_saved = false;
        for seat in self.store.seats(Some(rig))? {
            let (address, run_dir) = (&seat.address, RunDir::of(&self.home, &seat.address));
            if let Some(launch) = &seat.launch
                && let Some(place) = &launch.place
                && let Some(status) = run_dir.status()
                && let Some(token) = unsaved_occupant(&seat, &status)
            {
                self.store.transaction(|| {
                    self.store.add_conversation(address, &token, &launch.runtime, place)?;
                    rig_seat::occupy(&self.store, address, &token)
                })?;
                // Once only, or it would undo a later choice of occupant.
                run_dir.set_status(&LiveStatus { unsaved_occupant: None, ..status })?;
                has_saved = true;
            }
        }
        Ok(has_saved)
    }
}
