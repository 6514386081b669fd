//! What the daemon needs of the core. It acts for nobody who typed a command, so it has only what
//! is stored, and it reads records that no request gives out.

use std::collections::BTreeSet;
use std::time::Duration;

use rig_api::Monitor;
use rig_home::Home;
use rig_model::{Address, Env, RigName, SeatId};
use rig_runtime::About;
use rig_store::Store;
use rig_store::supervision::Channel;

use crate::config::alerts::AlertSettings;
use crate::environment::{redactor_or_shapes_only, seat_environment, take_daemons_login};
use crate::error::{Error, Result};
use crate::reconcile::{looks_reconcilable, reconcile};
use crate::runtimes::agent_of;
use crate::session::Session;
use crate::snapshots::snapshot_if_changed;
use crate::status::{RigFacts, status};
use crate::up::orchestrator::{rigs_to_start, run_attempt};
use crate::up::request::{Target, UpRequest};

/// For one piece of work. It is never held over idle time: the database may be recovered or migrated.
pub struct DaemonCore(Session);

/// A runtime that a restore of a rig would start, with the variables that would find it.
pub struct NeededRuntime {
    pub rig: RigName,
    pub about: &'static About,
    pub env: Env,
}

impl DaemonCore {
    pub fn new(home: &Home, store: Store) -> Self {
        Self(Session::for_operator(home, store))
    }

    pub fn home(&self) -> &Home {
        &self.0.home
    }

    /// For the daemon's own records: restarts, concerns and alerts.
    pub fn store(&self) -> &Store {
        &self.0.store
    }

    pub fn rigs(&self) -> Result<Vec<RigFacts>, Error> {
        status(&self.0, None)
    }

    /// Launches these seats again, unless they were stopped on purpose.
    pub fn restore(&self, rig: &RigName, seats: &[SeatId]) -> Result<(), Error> {
        let request = UpRequest {
            only: Some(seats.to_vec()),
            ..UpRequest::new(Target::Stored(rig.clone()), None)
        };
        run_attempt(&self.0, &request, Monitor::default()).map(drop)
    }

    pub fn snapshot_if_changed(&self, rig: &RigName) -> Result<(), Error> {
        snapshot_if_changed(&self.0, rig).map(drop)
    }

    /// Looks first, since a reconciliation that fails is recorded too.
    pub fn reconcile_if_ready(&self, address: &Address) -> Result<(), Error> {
        let Some(seat) = self.0.store.seat(address)? else { return Ok(()) };
        if !looks_reconcilable(&self.0, &seat)? {
            return Ok(());
        }
        match reconcile(&self.0, address, Duration::ZERO) {
            // With this error, a person was first.
            Ok(_) | Err(Error::NotUpgradable { .. }) => Ok(()),
            Err(error) => Err(error),
        }
    }

    /// For text from a conversation of this rig, or of any, on its way into an alert.
    pub fn redact(&self, rig: Option<&RigName>, text: &str) -> String {
        redactor_or_shapes_only(&self.0, rig).redact(text).into_owned()
    }

    /// Fills in the secrets that one channel names, and gives that channel's values.
    pub fn unseal(
        &self,
        settings: &mut AlertSettings,
        channel: Channel,
    ) -> Result<Vec<String>, Error> {
        settings.fill_secrets(&self.0, channel)
    }

    /// Makes the login that a daemon starts in the current one of every rig.
    pub fn take_login(&self, daemon: &Env) -> Result<(), Error> {
        take_daemons_login(&self.0, daemon)
    }

    /// One for each runtime of each rig that should run.
    pub fn needed_runtimes(&self) -> Result<Vec<NeededRuntime>, Error> {
        let mut needed = Vec::new();
        for rig in rigs_to_start(&self.0)? {
            let mut seen = BTreeSet::new();
            for seat in self.0.store.seats(Some(&rig))? {
                if !seat.is_parked
                    && !seat.is_dropped
                    && seen.insert(seat.runtime.clone())
                    && let Some(agent) = agent_of(&seat.runtime)
                {
                    let env = seat_environment(&self.0, &seat, None)?;
                    needed.push(NeededRuntime { rig: rig.clone(), about: agent.about(), env });
                }
            }
        }
        Ok(needed)
    }
}
