//! Stopping a rig, or some of its seats.

pub(crate) mod delete;
pub(crate) mod remove;

use std::time::{Duration, Instant};

use rig_api::{Down, DownReport, DownScope};
use rig_home::crash_point;
use rig_model::{Address, RigName, SeatId, SnapshotKind};
use rig_store::{EventKind, NewEvent, SeatRecord};

use self::delete::delete_rig;
use crate::disk::is_out_of_room;
use crate::error::{Error, Result};
use crate::liveness::{SeatProcesses, look_up_settled};
use crate::session::Session;
use crate::snapshots::snapshot_locked;
use crate::status::status;
use crate::stop::stop;

const TURN_POLL: Duration = Duration::from_millis(100);

/// A [`DownScope`] whose seats have been found.
#[derive(Debug, PartialEq, Eq)]
pub(crate) enum StopScope {
    Seats(Vec<SeatId>),
    Rig,
    RigAndState,
}

pub(crate) fn down(session: &Session, request: Down) -> Result<DownReport, Error> {
    let chosen = request.rig.as_deref();
    let mut addresses = Vec::new();
    if let DownScope::Seats(seats) = &request.scope {
        for typed in seats {
            addresses.push(session.find_seat(typed, chosen)?.address);
        }
    }
    let rig = match (addresses.first(), &request.scope) {
        (Some(first), _) => first.rig.clone(),
        (None, DownScope::RigAndState) => session.find_rig_to_delete(chosen)?,
        (None, _) => session.find_rig(chosen)?.name,
    };
    if addresses.iter().any(|address| address.rig != rig) {
        return Err(Error::bad_choice(
            "those seats belong to different rigs",
            "Stop one rig's seats at a time.",
        ));
    }
    let stop = match request.scope {
        DownScope::Seats(_) => StopScope::Seats(addresses.into_iter().map(|it| it.seat).collect()),
        DownScope::Rig => StopScope::Rig,
        DownScope::RigAndState => StopScope::RigAndState,
    };
    stop_rig(session, &rig, &stop, request.wait)
}

/// `wait` is how long to let open turns finish.
pub(crate) fn stop_rig(
    session: &Session,
    rig: &RigName,
    scope: &StopScope,
    wait: Duration,
) -> Result<DownReport, Error> {
    let deletes = *scope == StopScope::RigAndState;
    let _lock = session.lock(rig)?;
    session.existing_rig(rig)?;
    let mut seats = session.store.seats(Some(rig))?;
    if let StopScope::Seats(chosen) = scope {
        seats.retain(|seat| chosen.contains(&seat.address.seat));
    }
    let mut seen = look_up_settled(session, &seats)?;
    // If nothing can say what is running, nothing is killed.
    seats.iter().zip(&seen).try_for_each(|(seat, seen)| seen.require_sight(&seat.address))?;
    if deletes {
        refuse_from_inside(&seen, &format!("rig {rig} cannot be deleted"))?;
    }

    // A seat may be what fills the disk, so the stop goes ahead even with no room to record it.
    let is_recorded = match record_stop(session, rig, scope) {
        Err(error) if is_out_of_room(session, &error) => false,
        recorded => recorded.map(|()| true)?,
    };
    crash_point("down.intent_recorded");

    // The seat that this command runs in is stopped last, since that ends the command too.
    let is_in_a_seat = std::env::var_os(rig_seat::LAUNCH_VARIABLE).is_some();
    let own = seen
        .iter()
        .position(|seen| is_in_a_seat && seen.runs_this_command())
        .map(|at| (seats.remove(at), seen.remove(at)));

    let cut_off = wait_for_turns(session, &seats, &seen, wait)?;
    let pairs: Vec<_> = seats.iter().zip(&seen).collect();
    stop(session, &pairs)?;
    session.tmux.close(seen.iter().filter_map(|seen| seen.pane.as_ref()))?;
    crash_point("down.stopped");

    let running = pairs.iter().filter(|(_, seen)| seen.launcher_runs());
    let mut report = DownReport {
        rig_name: rig.clone(),
        snapshot_id: None,
        stopped: running
            .map(|(seat, _)| *seat)
            .chain(own.iter().map(|(seat, _)| seat))
            .map(|it| it.address.seat.clone())
            .collect(),
        cut_off,
        deleted: deletes,
        warnings: Vec::new(),
    };
    let recorded = if is_recorded { Ok(()) } else { record_stop(session, rig, scope) };
    if deletes {
        report.warnings = delete_rig(session, rig)?;
    } else {
        let snapshot = || snapshot_locked(session, rig, SnapshotKind::Down);
        match recorded.and_then(|()| session.home.retry_with_reserve(snapshot)) {
            Err(error) if is_out_of_room(session, &error) => report.warnings.push(format!(
                "the disk is full: {error}. Free some space, then run the command again, or the daemon and `rig start` may bring the seats back"
            )),
            taken => {
                let taken = taken?;
                (report.snapshot_id, report.warnings) = (Some(taken.snapshot_id), taken.warnings);
            }
        }
    }
    session.tmux.close(own.iter().filter_map(|(_, seen)| seen.pane.as_ref()))?;
    Ok(report)
}

/// Records that these seats are meant to be down, so that nothing brings them back.
fn record_stop(session: &Session, rig: &RigName, scope: &StopScope) -> Result<(), Error> {
    let record = || {
        let StopScope::Seats(seats) = scope else {
            session.store.set_should_run(rig, false)?;
            let event = NewEvent::of_rig(EventKind::RigStopped, rig, None, "by `rig down`");
            return session.store.journal(event);
        };
        let park = |seat| session.store.set_parked(&Address::new(rig, seat), true);
        seats.iter().try_for_each(park)
    };
    Ok(session.home.retry_with_reserve(|| session.store.transaction(record))?)
}

/// Gives the seats that are still in a turn after `timeout`.
fn wait_for_turns(
    session: &Session,
    seats: &[SeatRecord],
    seen: &[SeatProcesses],
    timeout: Duration,
) -> Result<Vec<SeatId>, Error> {
    let has_agent = |(seat, seen): (&SeatRecord, &SeatProcesses)| {
        seen.launcher_runs() && seat.launch.as_ref().is_some_and(|launch| launch.location.is_some())
    };
    let Some((seat, _)) = seats.iter().zip(seen).find(|pair| has_agent(*pair)) else {
        return Ok(Vec::new());
    };
    let asked = Instant::now();
    loop {
        let statuses =
            status(session, Some(&seat.address.rig))?.into_iter().flat_map(|rig| rig.seats);
        let working: Vec<_> = statuses
            .filter(|status| seats.iter().any(|seat| seat.address == *status.address()))
            .filter(|status| status.is_in_turn())
            .map(|it| it.status.logical_id)
            .collect();
        if working.is_empty() || asked.elapsed() >= timeout {
            return Ok(working);
        }
        std::thread::sleep(TURN_POLL);
    }
}

/// The seat that a command runs in outlives it, and its launcher would write back what was deleted.
pub(super) fn refuse_from_inside(seats: &[SeatProcesses], problem: &str) -> Result<(), Error> {
    if seats.iter().any(SeatProcesses::runs_this_command) {
        let problem = format!("{problem} by a command that runs inside it");
        return Err(Error::bad_choice(
            problem,
            "Nothing was changed. Run the command from another terminal.",
        ));
    }
    Ok(())
}
