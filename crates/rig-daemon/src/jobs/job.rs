//! One piece of slow work, as it runs in `rig daemon job`.

use rig_core::DaemonCore;
use rig_home::Home;
use rig_model::{Address, Explain, RigName, SeatId};
use rig_store::EventKind;

use crate::alerts::{Alert, Subject, TopicState};
use crate::error::Error;

rig_model::words! {
    pub enum JobKind {
        Restore = "restore",
        Reconcile = "reconcile",
        Snapshot = "snapshot",
    }
}

#[derive(Debug, Clone)]
pub struct Job {
    pub kind: JobKind,
    pub rig: RigName,
    pub seats: Vec<SeatId>,
}

impl Job {
    /// A failure is raised as an alert too, since nobody reads what a job prints.
    pub fn run(&self, home: &Home) -> Result<(), Error> {
        let core = DaemonCore::open(home)?;
        let result = self.work(&core);
        let alert = result.as_ref().err().map(|error| {
            let detail = format!("cannot {} it: {}", self.kind, error.with_hint());
            let (state, reason) = (error.code().to_owned(), Some(error.code().to_owned()));
            Alert { state, reason, ..Alert::new(EventKind::SupervisionFailed, detail) }
        });
        Subject::Rig(&self.rig).report(&core, &TopicState { topic: self.kind.as_str(), alert })?;
        result
    }

    fn work(&self, core: &DaemonCore) -> Result<(), Error> {
        match self.kind {
            JobKind::Restore => core.restore(&self.rig, &self.seats)?,
            JobKind::Snapshot => core.snapshot_if_changed(&self.rig)?,
            JobKind::Reconcile => {
                for seat in &self.seats {
                    core.reconcile_if_ready(&Address::new(&self.rig, seat))?;
                }
            }
        }
        Ok(())
    }
}
