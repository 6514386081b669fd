//! Attempts, and the index of their receipts.

use jiff::Timestamp;
use rig_model::{
    AttemptId, ConversationId, OutcomeKind, OutcomeReason, ProcessId, RigName, RigResult, SeatId,
    SnapshotId,
};
use rusqlite::{Row, params};

use crate::column::{Columns, Json, Text, Time};
use crate::error::Result;
use crate::store::Store;

#[derive(Debug, Clone)]
pub struct AttemptRecord {
    pub id: AttemptId,
    pub rig: RigName,
    /// The command that made it. If that is gone and the attempt is unfinished, it was interrupted.
    pub process: ProcessId,
    pub snapshot: Option<SnapshotId>,
    pub started_at: Timestamp,
    pub finished_at: Option<Timestamp>,
    pub result: Option<RigResult>,
}

#[derive(Debug, Clone)]
pub struct ReceiptRecord {
    pub seat: SeatId,
    pub status: OutcomeKind,
    pub reason: Option<OutcomeReason>,
    pub token: Option<ConversationId>,
    /// The hash of `receipt.json`, by which an edit is detected.
    pub digest: String,
}

pub(crate) const SELECT: &str =
    "SELECT id, rig, process, snapshot, started_at, finished_at, result FROM attempts";

pub(crate) fn read_attempt(row: &Row) -> rusqlite::Result<AttemptRecord> {
    Ok(AttemptRecord {
        id: AttemptId(row.get(0)?),
        rig: row.text(1)?,
        process: row.json(2)?,
        snapshot: row.get::<_, Option<i64>>(3)?.map(SnapshotId),
        started_at: row.time(4)?,
        finished_at: row.maybe_time(5)?,
        result: row.maybe_text(6)?,
    })
}

impl Store {
    pub fn begin_attempt(
        &self,
        rig: &RigName,
        process: &ProcessId,
        snapshot: Option<SnapshotId>,
    ) -> Result<AttemptId> {
        self.insert(
            "INSERT INTO attempts (rig, process, snapshot, started_at) VALUES (?, ?, ?, ?)",
            params![Text(rig), Json(process), snapshot.map(|id| id.0), Time::now()],
        )
        .map(AttemptId)
    }

    pub fn finish_attempt(
        &self,
        id: AttemptId,
        result: Option<RigResult>,
        receipts: &[ReceiptRecord],
    ) -> Result<()> {
        self.transaction(|| {
            for receipt in receipts {
                let ReceiptRecord { seat, status, reason, token, digest } = receipt;
                self.execute(
                    "INSERT INTO receipts VALUES (?, ?, ?, ?, ?, ?)",
                    params![
                        id.0,
                        Text(seat),
                        Text(status),
                        reason.as_ref().map(Text),
                        token.as_ref().map(Text),
                        digest
                    ],
                )?;
            }
            let sql = "UPDATE attempts SET finished_at = ?, result = ? WHERE id = ?";
            self.execute(sql, params![Time::now(), result.map(Text), id.0]).map(drop)
        })
    }

    /// Replaces a receipt's digest only if it is `old`, so an edited receipt still shows as edited.
    pub fn replace_digest(&self, old: &str, new: &str) -> Result<()> {
        self.execute("UPDATE receipts SET digest = ? WHERE digest = ?", [new, old]).map(drop)
    }

    pub fn attempt(&self, id: AttemptId) -> Result<Option<AttemptRecord>> {
        self.row(&format!("{SELECT} WHERE id = ?"), [id.0], read_attempt)
    }

    /// The newest `limit` attempts of a rig, newest first.
    pub fn attempts(&self, rig: &RigName, limit: u32) -> Result<Vec<AttemptRecord>> {
        self.rows(
            &format!("{SELECT} WHERE rig = ? ORDER BY id DESC LIMIT ?"),
            params![Text(rig), limit],
            read_attempt,
        )
    }

    pub fn receipts(&self, attempt: AttemptId) -> Result<Vec<ReceiptRecord>> {
        self.rows(
            "SELECT seat, status, reason, token, digest FROM receipts WHERE attempt = ?",
            [attempt.0],
            |row| {
                Ok(ReceiptRecord {
                    seat: row.text(0)?,
                    status: row.text(1)?,
                    reason: row.get::<_, Option<String>>(2)?.map(OutcomeReason::from),
                    token: row.maybe_text(3)?,
                    digest: row.get(4)?,
                })
            },
        )
    }
}
