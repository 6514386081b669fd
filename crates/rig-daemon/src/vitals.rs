//! What the daemon says of itself, in a file so that a heartbeat writes no row.

use std::net::SocketAddr;

use jiff::Timestamp;
use rig_home::{At, DiskError, Home, create_private_dir, write_atomic};
use rig_host::process;
use rig_model::{Presence, ProcessId};
use serde::{Deserialize, Serialize};

use crate::health::Health;

pub(crate) const LOCK: &str = "daemon";

/// Read by other versions of `rig`, so a field may be added with a default but never changed.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Vitals {
    pub process: ProcessId,
    pub version: String,
    pub heartbeat_at: Timestamp,
    pub uptime_seconds: u64,
    pub metrics: Option<SocketAddr>,
    pub health: Vec<Health>,
}

impl Vitals {
    /// `None` unless the daemon that wrote them still runs, for this home.
    pub(crate) fn read(home: &Home) -> Option<Self> {
        let vitals: Self =
            serde_json::from_slice(&std::fs::read(home.daemon_vitals()).ok()?).ok()?;
        let is_running = process::presence(&vitals.process) != Presence::Gone;
        // A copy of a home has the original's file.
        (is_running && !process::locks_namesake(&vitals.process, &home.lock(LOCK)))
            .then_some(vitals)
    }

    pub(crate) fn write(&self, home: &Home) -> Result<(), DiskError> {
        let path = home.daemon_vitals();
        create_private_dir(&home.run())?;
        write_atomic(&path, &serde_json::to_vec(self).map_err(Into::into).at("write", &path)?)
    }
}

/// The daemon of this home. Its lock names it where its vitals are missing, as on a full disk.
pub(crate) fn daemon(home: &Home) -> Option<ProcessId> {
    let holder = || process::lock_holders(&home.lock(LOCK)).ok()?.into_iter().next();
    Vitals::read(home).map(|vitals| vitals.process).or_else(holder)
}
