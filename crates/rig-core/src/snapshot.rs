//! Taking and listing snapshots.

use jiff::Timestamp;
use rig_history::Baseline;
use rig_home::crash_point;
use rig_model::{RigName, SnapshotId};
use rig_store::{
    ConversationRecord, EventKind, NewEvent, SavedSeat, SeatRecord, Snapshot, SnapshotKind,
};
use schemars::JsonSchema;
use serde::Serialize;

use crate::{Error, Orchestrator, agent_of};

#[derive(Debug, Clone, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct SnapshotReport {
    pub rig_name: RigName,
    pub snapshot_id: SnapshotId,
    pub warnings: Vec<String>,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct SnapshotSummary {
    pub snapshot_id: SnapshotId,
    pub rig_name: RigName,
    pub kind: SnapshotKind,
    #[schemars(with = "String")]
    pub created_at: Timestamp,
    pub corrupt: bool,
    pub node_count: usize,
    pub message_count: usize,
}

impl Orchestrator {
    pub fn snapshot(&self, rig: &RigName) -> Result<SnapshotReport, Error> {
        let _lock = self.lock(rig)?;
        self.snapshot_locked(rig, SnapshotKind::Manual)
    }

    /// `None`, with nothing written, if the newest good snapshot says the same.
    pub fn snapshot_if_changed(&self, rig: &RigName) -> Result<Option<SnapshotReport>, Error> {
        let newest = self.store.newest_good_snapshot(rig)?.0.and_then(|newest| newest.content);
        if newest == Some(self.capture_rig(rig)?) {
            return Ok(None);
        }
        let _lock = self.lock(rig)?;
        self.snapshot_locked(rig, SnapshotKind::Periodic).map(Some)
    }

    /// Copies what is new in each conversation, then takes the snapshot.
    pub(crate) fn snapshot_locked(
        &self,
        rig: &RigName,
        kind: SnapshotKind,
    ) -> Result<SnapshotReport, Error> {
        self.save_turn_logs(rig)?;
        let mut warnings = Vec::new();
        for seat in self.store.seats(Some(rig))? {
            if let Some(record) = self.occupant_record(&seat)?
                && let Some(conversation) = self.conversation(&record)
                && let Err(error) = rig_seat::record(&self.home, &self.store, conversation)
            {
                warnings.push(format!(
                    "{}: its newest turns were not copied: {error}",
                    seat.address.seat
                ));
            }
        }
        let snapshot_id = self.save_snapshot(rig, kind)?;
        crash_point("snapshot.saved");
        if let Err(error) = self.store.back_up().and_then(|_| self.store.mend_spare()) {
            warnings.push(format!("the database was not backed up: {error}"));
        }
        warnings.extend(self.tidy(rig));
        self.keep_reserve();
        Ok(SnapshotReport { rig_name: rig.clone(), snapshot_id, warnings })
    }

    /// Takes a snapshot of what is on record, and reads no transcript.
    pub fn save_snapshot(&self, rig: &RigName, kind: SnapshotKind) -> Result<SnapshotId, Error> {
        self.store.transaction(|| {
            let id = self.store.add_snapshot(rig, kind, &self.capture_rig(rig)?)?;
            self.store.journal(NewEvent::of_rig(
                EventKind::SnapshotTaken,
                rig,
                Some(kind.as_str()),
                &format!("snapshot {id}"),
            ))?;
            Ok(id)
        })
    }

    fn capture_rig(&self, rig: &RigName) -> Result<Snapshot, Error> {
        let save = |seat: SeatRecord| {
            let (baseline, candidates): (Baseline, _) = match &seat.occupant {
                Some(token) => (self.store.baseline(token)?, Vec::new()),
                None => (Baseline::default(), self.store.candidates(&seat.address)?),
            };
            let (messages, fingerprints) = (baseline.tally().messages, baseline.fingerprints());
            let SeatRecord { address, definition, occupant, .. } = seat;
            Ok(SavedSeat {
                id: address.seat,
                definition,
                occupant,
                candidates,
                messages,
                fingerprints,
            })
        };
        let seats =
            self.store.seats(Some(rig))?.into_iter().filter(|seat| !seat.is_dropped).map(save);
        Ok(Snapshot {
            seats: seats.collect::<Result<_, Error>>()?,
            edges: self.existing_rig(rig)?.edges,
        })
    }

    /// Newest first.
    pub fn snapshots(&self, rig: &RigName) -> Result<Vec<SnapshotSummary>, Error> {
        let summaries = self.store.snapshots(rig)?.into_iter().map(|record| {
            let seats = record.content.as_ref().map_or(&[][..], |content| &content.seats);
            SnapshotSummary {
                snapshot_id: record.id,
                kind: record.kind,
                created_at: record.created_at,
                corrupt: record.content.is_none(),
                node_count: seats.len(),
                message_count: seats.iter().map(|seat| seat.messages).sum(),
                rig_name: record.rig,
            }
        });
        Ok(summaries.collect())
    }

    pub fn occupant_record(&self, seat: &SeatRecord) -> Result<Option<ConversationRecord>, Error> {
        Ok(seat
            .occupant
            .as_ref()
            .map(|token| self.store.conversation(token))
            .transpose()?
            .flatten())
    }

    /// The way to a recorded conversation's files and vault.
    pub fn conversation(&self, record: &ConversationRecord) -> Option<rig_history::Conversation> {
        Some(rig_seat::conversation(
            &self.home,
            agent_of(&record.runtime)?,
            &record.token,
            &record.place.config_dir,
        ))
    }
}
