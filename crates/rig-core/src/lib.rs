//! Plans, launches, restores, stops and reconciles rigs. Every front end goes through here.

mod attach;
mod audit;
mod choices;
mod delete;
mod discover;
mod down;
mod environment;
mod error;
mod find;
mod full_disk;
mod inspect;
mod look;
pub mod mail;
mod reach;
mod reconcile;
pub mod retention;
mod snapshot;
mod status;
mod stop;
mod survey;
mod turn_logs;
mod up;
pub mod work;
mod worktree;

use std::time::Duration;

use rig_home::{Home, Lock};
use rig_host::Tmux;
use rig_model::RigName;
use rig_runtime::{Agent, Runtime};
use rig_store::Store;

pub use audit::*;
pub use choices::*;
pub use discover::Found;
pub use down::*;
pub use environment::{Credentials, is_login_variable, place_of, secrets_in};
pub use error::Error;
pub use find::Scope;
pub use inspect::*;
pub use look::*;
pub use reconcile::*;
pub use snapshot::*;
pub use status::*;
pub use survey::PaneQuery;
pub use up::*;

/// Long enough for another command to bring a large team up.
const RIG_PATIENCE: Duration = Duration::from_secs(180);

pub struct Orchestrator {
    pub home: Home,
    pub store: Store,
    pub tmux: Tmux,
    calling_seat: Option<reach::CallingSeat>,
}

impl Orchestrator {
    /// It works for the operator, until [`Orchestrator::called_by`] says otherwise.
    pub fn new(home: Home, store: Store) -> Self {
        // A launcher becomes the newer binary when it next opens the database, so wake the idle ones.
        if store.has_migrated() {
            for seat in store.seats(None).unwrap_or_default() {
                rig_seat::RunDir::of(&home, &seat.address).nudge();
            }
        }
        Self { store, tmux: Tmux::new(&home), home, calling_seat: None }
    }

    /// Creates the home if there is none.
    pub fn open(home: Home) -> Result<Self, Error> {
        Ok(Store::open(&home).map(|store| Self::new(home, store))?)
    }

    /// For work on rigs that exist already: a missing home reads as empty, and is not created.
    pub fn open_or_empty(home: Home) -> Result<Self, Error> {
        Ok(Store::open_or_empty(&home).map(|store| Self::new(home, store))?)
    }

    /// Waits for any other command that is changing this rig.
    pub fn lock(&self, rig: &RigName) -> Result<Lock, Error> {
        self.check_reach(rig)?;
        Lock::acquire(&self.home.rig_lock(rig), RIG_PATIENCE)?
            .ok_or_else(|| Error::RigBusy(rig.clone()))
    }
}

/// The adapter of a runtime that has conversations.
pub fn agent_of(runtime: &str) -> Option<&'static dyn Agent> {
    rig_runtime::named(runtime).and_then(Runtime::agent)
}
