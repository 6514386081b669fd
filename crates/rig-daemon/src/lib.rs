//! Looks after rigs with nobody there: supervision, alerts, metrics and secrets. Nothing else
//! depends on a running daemon, and no seat depends on it at all.

mod alerts;
mod clock;
mod control;
mod environment;
mod error;
mod health;
mod jobs;
mod log;
mod lookout;
mod metrics;
mod run;
pub mod service;
mod status;
mod supervise;
mod vitals;

use rig_core::DaemonCore;
use rig_home::Home;
use rig_store::Store;

pub use control::{Started, Stopped, start, stop};
pub use error::Error;
pub use health::Health;
pub use jobs::{Job, Task};
pub use rig_core::Loopback;
pub use run::run;
pub use status::{DaemonStatus, Supervision, status};

/// For one piece of work, and never held over idle time: the database may be recovered or migrated.
fn open(home: &Home) -> Result<DaemonCore, Error> {
    let store = Store::open_existing(home)?;
    Ok(DaemonCore::new(home, store))
}

/// Text in which neither XML nor Slack finds a tag.
fn without_markup(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}
