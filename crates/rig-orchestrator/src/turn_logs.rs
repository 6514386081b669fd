//! Puts on record what launchers saw and did not live to save.

use rig_model::RigName;
use rig_seat::Unsaved;

use crate::{Error, Orchestrator};

impl Orchestrator {
    /// Needs the rig's lock, and comes before anything that replaces or removes a seat's launch.
    /// Returns whether there was anything.
    pub fn save_turn_logs(&self, rig: &RigName) -> Result<bool, Error> {
        let mut has_saved = false;
        for seat in self.store.seats(Some(rig))? {
            if let Some(unsaved) = Unsaved::of(&self.home, &seat)? {
                has_saved |= unsaved.save(&self.home, &self.store, &seat.address)?;
            }
        }
        Ok(has_saved)
    }
}
