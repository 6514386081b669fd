//! What the daemon must remember across its restarts.

use std::collections::BTreeMap;

use rig_model::{Address, AttemptId, LaunchId};
use rusqlite::params;
use serde::{Deserialize, Serialize};

use crate::column::{Columns, Json, Text};
use crate::journal::{EVENT_COLUMNS, read_event};
use crate::seats::key;
use crate::{Event, NewEvent, Result, Store};

rig_model::words! {
    /// Why a seat is restarted.
    pub enum Cause {
        /// The daemon found it dead when it started.
        Start = "start",
        Crash = "crash",
        /// Its command ended well, and its spec says `always`.
        Finished = "finished",
    }
}

rig_model::words! {
    /// Why a dead seat is left as it is.
    pub enum Withheld {
        CleanExit = "clean_exit",
        Never = "restart_never",
        WouldStartFresh = "would_start_fresh",
        AwaitingDecision = "awaiting_decision",
        Shell = "repair_shell",
        CrashLoop = "crash_loop",
    }
}

rig_model::words! {
    /// A way in which alerts go out.
    pub enum Channel {
        Command = "command",
        Webhook = "webhook",
        Ntfy = "ntfy",
        Telegram = "telegram",
    }
}

/// A seat's deaths since it last ran stably.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Streak {
    /// Counting the one that is waited for.
    pub restarts: u32,
    pub phase: Phase,
    pub death: Death,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Phase {
    Waiting(Cause),
    Restarted,
    Left(Withheld),
}

/// Tells one death of a seat from the next.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Death {
    /// The boot in which it was seen.
    pub boot: String,
    pub launch: Option<LaunchId>,
    pub attempt: Option<AttemptId>,
}

/// An alert that one channel has not taken yet.
#[derive(Debug, Clone)]
pub struct Delivery {
    pub event: Event,
    pub channel: Channel,
    pub tries: u32,
    /// Why the last try failed.
    pub problem: Option<String>,
}

impl Store {
    pub fn streaks(&self) -> Result<BTreeMap<Address, Streak>> {
        let rows = self.rows("SELECT rig, seat, streak FROM restarts", [], |row| {
            Ok((Address { rig: row.text(0)?, seat: row.text(1)? }, row.json(2)?))
        });
        Ok(rows?.into_iter().collect())
    }

    pub fn set_streak(&self, address: &Address, streak: Option<&Streak>) -> Result<()> {
        let [rig, seat] = key(address);
        match streak {
            Some(streak) => self.execute(
                "INSERT OR REPLACE INTO restarts VALUES (?, ?, ?)",
                params![rig, seat, Json(streak)],
            ),
            None => self.execute("DELETE FROM restarts WHERE rig = ? AND seat = ?", [rig, seat]),
        }
        .map(drop)
    }

    pub fn concern(&self, subject: &str, topic: &str) -> Result<Option<String>> {
        let sql = "SELECT state FROM concerns WHERE subject = ? AND topic = ?";
        self.row(sql, [subject, topic], |row| row.get(0))
    }

    pub fn set_concern(&self, subject: &str, topic: &str, state: Option<&str>) -> Result<()> {
        match state {
            Some(state) => self.execute(
                "INSERT OR REPLACE INTO concerns VALUES (?, ?, ?)",
                [subject, topic, state],
            ),
            None => self
                .execute("DELETE FROM concerns WHERE subject = ? AND topic = ?", [subject, topic]),
        }
        .map(drop)
    }

    /// Forgets the concerns of every subject that `exists` denies.
    pub fn prune_concerns(&self, exists: impl Fn(&str) -> bool) -> Result<()> {
        let subjects: Vec<String> =
            self.rows("SELECT DISTINCT subject FROM concerns", [], |row| row.get(0))?;
        subjects.iter().filter(|subject| !exists(subject)).try_for_each(|subject| {
            self.execute("DELETE FROM concerns WHERE subject = ?", [subject]).map(drop)
        })
    }

    /// Journals an event that is also to go out as an alert.
    pub fn journal_alert(&self, event: NewEvent<'_>) -> Result<()> {
        self.transaction(|| {
            self.journal(event)?;
            self.batch("INSERT INTO unrouted_alerts VALUES (last_insert_rowid())")
        })
    }

    pub fn unrouted_alerts(&self) -> Result<u32> {
        Ok(self.row("SELECT count(*) FROM unrouted_alerts", [], |row| row.get(0))?.unwrap_or(0))
    }

    /// Gives each new alert one delivery for each of these channels.
    pub fn route_alerts(&self, channels: &[Channel]) -> Result<()> {
        self.transaction(|| {
            for channel in channels {
                let sql =
                    "INSERT INTO deliveries (event, channel) SELECT event, ? FROM unrouted_alerts";
                self.execute(sql, [Text(channel)])?;
            }
            self.batch("DELETE FROM unrouted_alerts")
        })
    }

    /// Oldest first.
    pub fn deliveries(&self) -> Result<Vec<Delivery>> {
        let sql = format!(
            "SELECT {EVENT_COLUMNS}, channel, tries, problem FROM deliveries CROSS JOIN events ON id = event ORDER BY event"
        );
        self.rows(&sql, [], |row| {
            Ok(Delivery {
                event: read_event(row)?,
                channel: row.text("channel")?,
                tries: row.get("tries")?,
                problem: row.get("problem")?,
            })
        })
    }

    pub fn fail_delivery(&self, delivery: &Delivery, problem: &str) -> Result<()> {
        self.execute(
            "UPDATE deliveries SET tries = tries + 1, problem = ? WHERE event = ? AND channel = ?",
            params![problem, delivery.event.id, Text(delivery.channel)],
        )
        .map(drop)
    }

    pub fn delete_delivery(&self, delivery: &Delivery) -> Result<()> {
        let sql = "DELETE FROM deliveries WHERE event = ? AND channel = ?";
        self.execute(sql, params![delivery.event.id, Text(delivery.channel)]).map(drop)
    }
}
