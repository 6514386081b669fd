//! Where launches meet the mail.

use rig_model::{Address, Seat};
use rig_store::LaunchRecord;

use crate::{Error, Orchestrator};

impl Orchestrator {
    /// Called once for each launch, in the transaction that records it, before its pane is opened.
    pub(crate) fn post_startup(
        &self,
        _address: &Address,
        _seat: &Seat,
        _launch: &LaunchRecord,
    ) -> Result<(), Error> {
        Ok(())
    }
}
