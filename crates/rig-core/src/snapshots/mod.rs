//! Taking and listing snapshots.

use rig_api::{ListSnapshots, SnapshotReport, SnapshotSummary, TakeSnapshot};
use rig_history::HistoryBaseline;
use rig_home::crash_point;
use rig_model::{RigName, SnapshotId, SnapshotKind};
use rig_store::{EventKind, NewEvent, SavedSeat, SeatRecord, Snapshot};

use crate::conversations::turn_logs::save_turn_logs;
use crate::conversations::{conversation, occupant_record};
use crate::disk::keep_reserve;
use crate::error::{Error, Result};
use crate::retention::apply_retention;
use crate::session::Session;

pub(crate) fn snapshot(session: &Session, rig: &RigName) -> Result<SnapshotReport, Error> {
    let _lock = session.lock(rig)?;
    snapshot_locked(session, rig, SnapshotKind::Manual)
}

/// `None`, with nothing written, if the newest good snapshot says the same.
pub(crate) fn snapshot_if_changed(
    session: &Session,
    rig: &RigName,
) -> Result<Option<SnapshotReport>, Error> {
    let newest = session.store.newest_good_snapshot(rig)?.0.and_then(|newest| newest.content);
    if newest == Some(capture_rig(session, rig)?) {
        return Ok(None);
    }
    let _lock = session.lock(rig)?;
    snapshot_locked(session, rig, SnapshotKind::Periodic).map(Some)
}

/// Copies what is new in each conversation, then takes the snapshot.
pub(crate) fn snapshot_locked(
    session: &Session,
    rig: &RigName,
    kind: SnapshotKind,
) -> Result<SnapshotReport, Error> {
    save_turn_logs(session, rig)?;
    let mut warnings = Vec::new();
    for seat in session.store.seats(Some(rig))? {
        if let Some(record) = occupant_record(session, &seat)?
            && let Some(conversation) = conversation(session, &record)
            && let Err(error) =
                rig_seat::record_conversation(&session.home, &session.store, conversation)
        {
            warnings
                .push(format!("{}: its newest turns were not copied: {error}", seat.address.seat));
        }
    }
    let snapshot_id = save_snapshot(session, rig, kind)?;
    crash_point("snapshot.saved");
    if let Err(error) = session.store.back_up().and_then(|_| session.store.repair_spare()) {
        warnings.push(format!("the database was not backed up: {error}"));
    }
    warnings.extend(apply_retention(session, rig));
    keep_reserve(session);
    Ok(SnapshotReport { rig_name: rig.clone(), snapshot_id, warnings })
}

/// Takes a snapshot of what is on record, and reads no transcript.
pub(crate) fn save_snapshot(
    session: &Session,
    rig: &RigName,
    kind: SnapshotKind,
) -> Result<SnapshotId, Error> {
    session.store.transaction(|| {
        let id = session.store.add_snapshot(rig, kind, &capture_rig(session, rig)?)?;
        session.store.journal(NewEvent::of_rig(
            EventKind::SnapshotTaken,
            rig,
            Some(kind.as_str()),
            &format!("snapshot {id}"),
        ))?;
        Ok(id)
    })
}

fn capture_rig(session: &Session, rig: &RigName) -> Result<Snapshot, Error> {
    let save = |seat: SeatRecord| {
        let (baseline, candidates): (HistoryBaseline, _) = match &seat.occupant {
            Some(token) => (session.store.baseline(token)?, Vec::new()),
            None => (HistoryBaseline::default(), session.store.candidates(&seat.address)?),
        };
        let (messages, fingerprints) = (baseline.totals().messages, baseline.fingerprints());
        let SeatRecord { address, definition, occupant, .. } = seat;
        Ok(SavedSeat { id: address.seat, definition, occupant, candidates, messages, fingerprints })
    };
    let seats =
        session.store.seats(Some(rig))?.into_iter().filter(|seat| !seat.is_dropped).map(save);
    Ok(Snapshot {
        seats: seats.collect::<Result<_, Error>>()?,
        edges: session.existing_rig(rig)?.edges,
    })
}

/// Newest first.
pub(crate) fn snapshots(session: &Session, rig: &RigName) -> Result<Vec<SnapshotSummary>, Error> {
    let summaries = session.store.snapshots(rig)?.into_iter().map(|record| {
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

pub(crate) fn take_snapshot(
    session: &Session,
    request: TakeSnapshot,
) -> Result<SnapshotReport, Error> {
    snapshot(session, &session.find_rig(request.rig.as_deref())?.name)
}

pub(crate) fn list_snapshots(
    session: &Session,
    request: ListSnapshots,
) -> Result<Vec<SnapshotSummary>, Error> {
    snapshots(session, &session.find_rig(request.rig.as_deref())?.name)
}
