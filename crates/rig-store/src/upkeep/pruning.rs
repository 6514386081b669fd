//! Finds and deletes the rows that are beyond a limit. If there are none, nothing is written.

use rig_model::{AttemptId, ConversationId, RigName, SnapshotId, SnapshotKind};
use rusqlite::params;

use crate::column::{Columns, Json, Text};
use crate::error::{Result, StoreError};
use crate::store::Store;
use crate::supervision::AlertDelivery;

impl Store {
    /// Keeps the newest `keep` of each kind, and the newest good one. Returns how many it deleted.
    pub fn prune_snapshots(&self, rig: &RigName, keep: u32) -> Result<usize> {
        let mut old = self.rows(
            "SELECT id FROM (SELECT id, row_number() OVER (PARTITION BY kind ORDER BY id DESC) AS age
                             FROM snapshots WHERE rig = ?) WHERE age > ?",
            params![Text(rig), keep],
            |row| row.get(0).map(SnapshotId),
        )?;
        if !old.is_empty() {
            let good = self.newest_good_snapshot(rig)?.0.map(|snapshot| snapshot.id);
            old.retain(|id| Some(*id) != good);
        }
        self.delete_by_id("snapshots", &old)
    }

    /// Deletes the corrupt snapshots that are older than a good one.
    pub fn prune_corrupt_snapshots(&self, rig: &RigName) -> Result<usize> {
        let older = self.snapshots(rig)?.into_iter().skip_while(|it| it.content.is_none());
        let corrupt: Vec<_> = older.filter(|it| it.content.is_none()).map(|it| it.id).collect();
        self.delete_by_id("snapshots", &corrupt)
    }

    /// Up to `limit` attempts older than the newest `keep`, except those that hold the receipt of
    /// a seat's latest outcome.
    pub fn old_attempts(&self, rig: &RigName, keep: u32, limit: u32) -> Result<Vec<AttemptId>> {
        self.rows(
            "SELECT id FROM attempts WHERE rig = ?1
             AND id <= (SELECT id FROM attempts WHERE rig = ?1 ORDER BY id DESC LIMIT 1 OFFSET ?2)
             AND id NOT IN (SELECT settled ->> 'attempt' FROM seats WHERE rig = ?1 AND settled NOT NULL)
             ORDER BY id LIMIT ?3",
            params![Text(rig), keep, limit],
            |row| row.get(0).map(AttemptId),
        )
    }

    pub fn delete_attempts(&self, attempts: &[AttemptId]) -> Result<usize> {
        self.delete_by_id("attempts", attempts)
    }

    /// Deletes an attempt, and the snapshot that was taken for it, if each of its receipts has the
    /// outcome of that seat's receipts before and after it. Returns whether it did.
    pub fn delete_repeated_attempt(&self, rig: &RigName, attempt: AttemptId) -> Result<bool> {
        self.transaction(|| {
            let is_repeat = self.row(
                "SELECT min(repeats) FROM (
                     SELECT attempt, outcome IS lag(outcome) OVER by_seat
                                     AND outcome IS lead(outcome) OVER by_seat AS repeats
                     FROM (SELECT attempt, seat, json_array(status, reason) AS outcome
                           FROM receipts JOIN attempts ON id = attempt WHERE rig = ?1)
                     WINDOW by_seat AS (PARTITION BY seat ORDER BY attempt))
                 WHERE attempt = ?2",
                params![Text(rig), attempt.0],
                |row| row.get::<_, Option<bool>>(0),
            )?;
            if is_repeat.flatten() != Some(true) {
                return Ok(false);
            }
            self.execute(
                "DELETE FROM snapshots WHERE kind = ?2
                 AND id = (SELECT snapshot FROM attempts WHERE id = ?1)
                 AND NOT EXISTS (SELECT 1 FROM attempts WHERE id != ?1 AND snapshot = snapshots.id)",
                params![attempt.0, Text(SnapshotKind::PreRestore)],
            )?;
            Ok(self.delete_attempts(&[attempt])? > 0)
        })
    }

    /// An alert that is still to be sent is kept, however old.
    pub fn prune_events(&self, keep: u32) -> Result<usize> {
        const OLD: &str =
            "FROM events WHERE id <= (SELECT id FROM events ORDER BY id DESC LIMIT 1 OFFSET ?1)
             AND id NOT IN (SELECT event FROM deliveries WHERE refusals < ?2)";
        let bounds = [keep, AlertDelivery::MOST_REFUSALS];
        match self.row(&format!("SELECT 1 {OLD} LIMIT 1"), bounds, |_| Ok(()))? {
            Some(()) => self.execute(&format!("DELETE {OLD}"), bounds),
            None => Ok(0),
        }
    }

    /// Deletes the definitions that no seat, launch or snapshot names.
    pub fn prune_definitions(&self) -> Result<usize> {
        const UNUSED: &str =
            "FROM definitions WHERE CASE WHEN hash IN (SELECT definition FROM seats) THEN 0
             ELSE NOT EXISTS (SELECT 1 FROM seats WHERE instr(launch, hash))
              AND NOT EXISTS (SELECT 1 FROM snapshots WHERE instr(content, hash)) END";
        match self.row(&format!("SELECT 1 {UNUSED} LIMIT 1"), [], |_| Ok(()))? {
            Some(()) => self.execute(&format!("DELETE {UNUSED}"), []),
            None => Ok(0),
        }
    }

    /// The conversations that are not among the newest `keep` former ones of any seat, and that no
    /// occupant, launch, snapshot or receipt names. Those of removed seats count as one seat's.
    pub fn old_conversations(&self, keep: u32) -> Result<Vec<ConversationId>> {
        self.rows(
            "WITH ranked AS (
                 SELECT token, row_number() OVER (PARTITION BY rig, seat ORDER BY recorded_at DESC) AS age
                 FROM conversations LEFT JOIN occupancies USING (token)
                 WHERE token NOT IN (SELECT occupant FROM seats WHERE occupant NOT NULL)),
             old AS MATERIALIZED (SELECT token FROM ranked GROUP BY token HAVING min(age) > ?)
             SELECT token FROM old
             WHERE NOT EXISTS (SELECT 1 FROM occupancies JOIN seats ON seats.rig = occupancies.rig AND id = seat
                               WHERE token = old.token AND (occupant IS NULL OR instr(launch, token)))
             AND token NOT IN (SELECT token FROM receipts WHERE token NOT NULL)
             AND NOT EXISTS (SELECT 1 FROM snapshots WHERE instr(content, token))",
            [keep],
            |row| row.text(0),
        )
    }

    /// Shrinks the file by the pages that deleted rows left free.
    pub fn compact(&self) -> Result<()> {
        let free = self.row("PRAGMA freelist_count", [], |row| row.get::<_, i64>(0))?;
        if free > Some(0) {
            match self.batch("VACUUM") {
                // It needs room for a second database. Without that, new rows reuse the pages.
                Err(StoreError::Unwritable { .. }) => {}
                vacuumed => vacuumed?,
            }
        }
        self.row("PRAGMA wal_checkpoint(TRUNCATE)", [], |_| Ok(())).map(drop)
    }

    fn delete_by_id(&self, table: &'static str, values: &[impl serde::Serialize]) -> Result<usize> {
        if values.is_empty() {
            return Ok(0);
        }
        let sql = format!("DELETE FROM {table} WHERE id IN (SELECT value FROM json_each(?))");
        self.execute(&sql, [Json(values)])
    }
}
