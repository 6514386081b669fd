//! How often each seat has been restarted, and what the daemon decided about its last death.

use std::collections::BTreeMap;

use rig_model::{Address, AttemptId, LaunchId};
use rusqlite::params;
use serde::{Deserialize, Serialize};

use crate::column::{Columns, Json, seat_key};
use crate::error::Result;
use crate::store::Store;

rig_model::words! {
    /// Why a seat is restarted.
    pub enum RestartCause {
        /// The daemon found it dead when it started.
        Start = "start",
        Crash = "crash",
        /// Its command ended well, and its spec says `always`.
        Finished = "finished",
        /// Its runtime could not reach its service.
        Offline = "offline",
    }
}

rig_model::words! {
    /// Why a dead seat is left as it is.
    pub enum NoRestartReason {
        CleanExit = "clean_exit",
        Never = "restart_never",
        WouldStartFresh = "would_start_fresh",
        AwaitingDecision = "awaiting_decision",
        Shell = "repair_shell",
        CrashLoop = "crash_loop",
    }
}

/// A seat's deaths since it last ran stably.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct RestartStreak {
    /// Includes a restart that is scheduled and has not begun.
    pub restarts: u32,
    /// The tries for want of a network, in a row. They are not among `restarts`.
    #[serde(default)]
    pub offline_tries: u32,
    pub phase: RestartPhase,
    pub death: SeatDeath,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum RestartPhase {
    Waiting(RestartCause),
    Restarted,
    Left(NoRestartReason),
}

/// Identifies one death of a seat, so that the daemon handles each only once.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct SeatDeath {
    /// The boot in which it was seen.
    pub boot: String,
    pub launch: Option<LaunchId>,
    pub attempt: Option<AttemptId>,
}

impl Store {
    pub fn restart_streaks(&self) -> Result<BTreeMap<Address, RestartStreak>> {
        let rows = self.rows("SELECT rig, seat, streak FROM restarts", [], |row| {
            Ok((Address { rig: row.text(0)?, seat: row.text(1)? }, row.json(2)?))
        });
        Ok(rows?.into_iter().collect())
    }

    pub fn set_restart_streak(
        &self,
        address: &Address,
        streak: Option<&RestartStreak>,
    ) -> Result<()> {
        let [rig, seat] = seat_key(address);
        match streak {
            Some(streak) => self.execute(
                "INSERT OR REPLACE INTO restarts VALUES (?, ?, ?)",
                params![rig, seat, Json(streak)],
            ),
            None => self.execute("DELETE FROM restarts WHERE rig = ? AND seat = ?", [rig, seat]),
        }
        .map(drop)
    }
}
