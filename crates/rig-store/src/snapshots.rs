//! Snapshots: a rig's roster and occupants at one moment, under a checksum.

use jiff::Timestamp;
use rig_model::{
    ConversationId, Edge, Fingerprint, OccupantCandidate, RigName, SeatId, SnapshotId, SnapshotKind,
};
use rusqlite::{Row, params};
use serde::{Deserialize, Serialize};

use crate::column::{Columns, Text, Time, to_json};
use crate::definitions::DefinitionHash;
use crate::error::Result;
use crate::store::Store;

#[derive(Debug, Clone)]
pub struct SnapshotRecord {
    pub id: SnapshotId,
    pub rig: RigName,
    pub kind: SnapshotKind,
    pub created_at: Timestamp,
    /// `None` when it is corrupt.
    pub content: Option<Snapshot>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Snapshot {
    pub seats: Vec<SavedSeat>,
    pub edges: Vec<Edge>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct SavedSeat {
    pub id: SeatId,
    pub definition: DefinitionHash,
    pub occupant: Option<ConversationId>,
    /// Listed only where there is no occupant.
    pub candidates: Vec<OccupantCandidate>,
    pub messages: usize,
    pub fingerprints: Vec<Fingerprint>,
}

pub(crate) const SELECT: &str =
    "SELECT id, rig, kind, created_at, checksum, content FROM snapshots";

fn checksum(content: &[u8]) -> String {
    blake3::hash(content).to_hex().to_string()
}

pub(crate) fn read_snapshot(row: &Row) -> rusqlite::Result<SnapshotRecord> {
    let (recorded, content) = (row.get_ref(4)?.as_bytes().ok(), row.get_ref(5)?.as_bytes().ok());
    let intact = content.filter(|content| Some(checksum(content).as_bytes()) == recorded);
    Ok(SnapshotRecord {
        id: SnapshotId(row.get(0)?),
        rig: row.text(1)?,
        kind: row.text(2)?,
        created_at: row.time(3)?,
        content: intact.and_then(|content| serde_json::from_slice(content).ok()),
    })
}

impl Store {
    pub fn add_snapshot(
        &self,
        rig: &RigName,
        kind: SnapshotKind,
        snapshot: &Snapshot,
    ) -> Result<SnapshotId> {
        let content = self.checked(to_json(snapshot))?;
        self.insert(
            "INSERT INTO snapshots (rig, kind, created_at, checksum, content) VALUES (?, ?, ?, ?, ?)",
            params![Text(rig), Text(kind), Time::now(), checksum(content.as_bytes()), content],
        )
        .map(SnapshotId)
    }

    pub fn snapshot(&self, id: SnapshotId) -> Result<Option<SnapshotRecord>> {
        self.row(&format!("{SELECT} WHERE id = ?"), [id.0], read_snapshot)
    }

    /// Newest first, by number, since clocks jump.
    pub fn snapshots(&self, rig: &RigName) -> Result<Vec<SnapshotRecord>> {
        self.rows(&format!("{SELECT} WHERE rig = ? ORDER BY id DESC"), [Text(rig)], read_snapshot)
    }

    /// The newest snapshot that is not corrupt, and the corrupt ones that were skipped to reach it.
    pub fn newest_good_snapshot(
        &self,
        rig: &RigName,
    ) -> Result<(Option<SnapshotRecord>, Vec<SnapshotId>)> {
        let sql = format!("{SELECT} WHERE rig = ? AND id < ? ORDER BY id DESC LIMIT 1");
        let mut skipped: Vec<SnapshotId> = Vec::new();
        loop {
            match self.row(
                &sql,
                params![Text(rig), skipped.last().map_or(i64::MAX, |id| id.0)],
                read_snapshot,
            )? {
                Some(SnapshotRecord { id, content: None, .. }) => skipped.push(id),
                found => return Ok((found, skipped)),
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::shop;

    #[test]
    fn a_corrupt_snapshot_is_skipped_and_named() {
        let (_folder, store, address) = shop();
        let empty = Snapshot { seats: Vec::new(), edges: Vec::new() };
        let good = store.add_snapshot(&address.rig, SnapshotKind::Manual, &empty).unwrap();
        let edited = store.add_snapshot(&address.rig, SnapshotKind::Down, &empty).unwrap();
        store
            .execute("UPDATE snapshots SET content = content || ' ' WHERE id = ?", [edited.0])
            .unwrap();

        let (found, skipped) = store.newest_good_snapshot(&address.rig).unwrap();
        assert_eq!((found.unwrap().id, skipped), (good, vec![edited]));
    }
}
