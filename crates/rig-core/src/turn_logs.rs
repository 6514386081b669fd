//! Puts on record what launchers saw and did not live to save.

use std::time::Duration;

use rig_history::{Baseline, Conversation};
use rig_home::Lock;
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

    /// Before a seat takes over a conversation, which another rig's seat may have had last.
    pub(crate) fn save_turn_logs_of_others(&self, own: &RigName) -> Result<(), Error> {
        for rig in self.store.rigs()?.iter().filter(|rig| rig.name != *own) {
            // A command that holds the lock saves them itself.
            if let Some(_lock) = Lock::acquire(&self.home.rig_lock(&rig.name), Duration::ZERO)? {
                self.save_turn_logs(&rig.name)?;
            }
        }
        Ok(())
    }

    /// What the dead launchers of all rigs have left, for a command that may not put it on record.
    pub fn turn_logs(&self) -> Result<Vec<Unsaved>, Error> {
        let mut logs = Vec::new();
        for seat in self.store.seats(None)? {
            logs.extend(Unsaved::of(&self.home, &seat)?);
        }
        Ok(logs)
    }

    /// The conversation's record as it would be with these logs saved.
    pub fn baseline_with(
        &self,
        turn_logs: &[Unsaved],
        conversation: &Conversation,
    ) -> Result<Baseline, Error> {
        let mut baseline = self.store.baseline(&conversation.token)?;
        turn_logs.iter().try_for_each(|log| log.apply(conversation, &mut baseline))?;
        Ok(baseline)
    }
}
