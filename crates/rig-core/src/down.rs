//! Stopping a rig, parking a seat, and removing a seat for good.

use std::time::{Duration, Instant};

use rig_home::{crash_point, remove_tree};
use rig_model::{Address, RigName, SeatId, SnapshotId};
use rig_store::{EventKind, NewEvent, SeatRecord, SnapshotKind};
use schemars::JsonSchema;
use serde::Serialize;

use crate::survey::Seen;
use crate::{Error, Orchestrator};

const TURN_POLL: Duration = Duration::from_millis(100);

#[derive(Debug, Clone, Default)]
pub struct DownRequest {
    /// Parks only these, and leaves the rig running.
    pub seats: Vec<SeatId>,
    /// How long to let open turns finish.
    pub wait: Duration,
    pub delete: bool,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct DownReport {
    pub rig_name: RigName,
    /// Null when the rig was deleted, or the disk had no room for one.
    pub snapshot_id: Option<SnapshotId>,
    /// The seats that were running.
    pub stopped: Vec<SeatId>,
    /// Those of them that were in the middle of a turn.
    pub cut_off: Vec<SeatId>,
    pub deleted: bool,
    pub warnings: Vec<String>,
}

impl Orchestrator {
    pub fn down(&self, rig: &RigName, request: &DownRequest) -> Result<DownReport, Error> {
        let _lock = self.lock(rig)?;
        self.existing_rig(rig)?;
        let mut seats = self.store.seats(Some(rig))?;
        seats.retain(|seat| request.seats.is_empty() || request.seats.contains(&seat.address.seat));
        let mut seen = self.survey(&seats)?;
        // Where tmux cannot say what is running, nothing is killed.
        seen.first().and_then(Seen::tmux_failure).map_or(Ok(()), |failure| Err(failure.clone()))?;
        if request.delete {
            refuse_from_inside(&seen, &format!("rig {rig} cannot be deleted"))?;
        }

        // A seat may be what fills the disk, so the stop goes ahead even with no room to record it.
        let is_recorded = match self.record_stop(rig, request) {
            Err(error) if self.is_out_of_room(&error) => false,
            recorded => recorded.map(|()| true)?,
        };
        crash_point("down.intent_recorded");

        // The seat that this command runs in goes last, since the command goes with it.
        let is_in_a_seat = std::env::var_os(rig_seat::LAUNCH_VARIABLE).is_some();
        let own = seen
            .iter()
            .position(|seen| is_in_a_seat && seen.runs_this_command())
            .map(|at| (seats.remove(at), seen.remove(at)));

        let cut_off = self.wait_for_turns(&seats, &seen, request.wait)?;
        let pairs: Vec<_> = seats.iter().zip(&seen).collect();
        self.stop(&pairs)?;
        self.tmux.close(seen.iter().filter_map(|seen| seen.pane.as_ref()))?;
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
            deleted: request.delete,
            warnings: Vec::new(),
        };
        let recorded = if is_recorded { Ok(()) } else { self.record_stop(rig, request) };
        if request.delete {
            report.warnings = self.delete(rig)?;
        } else {
            let snapshot = || self.snapshot_locked(rig, SnapshotKind::Down);
            match recorded.and_then(|()| self.home.drawing_on_reserve(snapshot)) {
                Err(error) if self.is_out_of_room(&error) => report.warnings.push(format!(
                    "the disk is full: {error}. Free some space, then run the command again, or the daemon and `rig start` may bring the seats back"
                )),
                taken => {
                    let taken = taken?;
                    (report.snapshot_id, report.warnings) = (Some(taken.snapshot_id), taken.warnings);
                }
            }
        }
        self.tmux.close(own.iter().filter_map(|(_, seen)| seen.pane.as_ref()))?;
        Ok(report)
    }

    /// Records that these seats are meant to be down, so that nothing brings them back.
    fn record_stop(&self, rig: &RigName, request: &DownRequest) -> Result<(), Error> {
        let record = || {
            if request.seats.is_empty() {
                self.store.set_should_run(rig, false)?;
                let event = NewEvent::of_rig(EventKind::RigStopped, rig, None, "by `rig down`");
                return self.store.journal(event);
            }
            let park = |seat| self.store.set_parked(&Address::new(rig, seat), true);
            request.seats.iter().try_for_each(park)
        };
        Ok(self.home.drawing_on_reserve(|| self.store.transaction(record))?)
    }

    /// Gives the seats that are still in a turn after `patience`.
    fn wait_for_turns(
        &self,
        seats: &[SeatRecord],
        seen: &[Seen],
        patience: Duration,
    ) -> Result<Vec<SeatId>, Error> {
        let has_agent = |(seat, seen): (&SeatRecord, &Seen)| {
            seen.launcher_runs()
                && seat.launch.as_ref().is_some_and(|launch| launch.place.is_some())
        };
        let Some((seat, _)) = seats.iter().zip(seen).find(|pair| has_agent(*pair)) else {
            return Ok(Vec::new());
        };
        let asked = Instant::now();
        loop {
            let statuses =
                self.status(Some(&seat.address.rig))?.into_iter().flat_map(|rig| rig.seats);
            let working: Vec<_> = statuses
                .filter(|status| seats.iter().any(|seat| seat.address == *status.address()))
                .filter(|status| status.is_in_turn())
                .map(|status| status.logical_id)
                .collect();
            if working.is_empty() || asked.elapsed() >= patience {
                return Ok(working);
            }
            std::thread::sleep(TURN_POLL);
        }
    }

    /// Stops and forgets a seat that its spec no longer has. Its conversation stays in the vault.
    pub fn remove(&self, address: &Address) -> Result<RemoveReport, Error> {
        let _lock = self.lock(&address.rig)?;
        let seat = self.existing_seat(address)?;
        if !seat.is_dropped && self.is_in_spec_file(address)? {
            return Err(Error::SeatInSpec(address.clone()));
        }
        let seen = self.survey_one(&seat)?;
        refuse_from_inside(std::slice::from_ref(&seen), &format!("{address} cannot be removed"))?;
        self.stop(&[(&seat, &seen)])?;
        self.tmux.close(&seen.pane)?;
        self.save_turn_logs(&address.rig)?;
        let resume_token = self.existing_seat(address)?.occupant;
        let mut warnings: Vec<_> = self.release_worktree(address).err().into_iter().collect();
        warnings.extend(self.store.transaction(|| {
            let mut lost = self.bounce_mail(address)?;
            self.store.delete_seat(address)?;
            self.store.journal(NewEvent::of_seat(
                EventKind::SeatRemoved,
                address,
                None,
                "by `rig remove`",
            ))?;
            lost.extend(self.orphan_work(address)?);
            self.redact_for_caller(&mut lost)?;
            Ok::<_, Error>(lost)
        })?);
        remove_tree(&self.home.seat_run(address))?;
        Ok(RemoveReport {
            rig_name: address.rig.clone(),
            logical_id: address.seat.clone(),
            resume_token,
            warnings,
        })
    }
}

/// The seat that a command runs in outlives it, and its launcher would write back what was deleted.
fn refuse_from_inside(seats: &[Seen], problem: &str) -> Result<(), Error> {
    if seats.iter().any(Seen::runs_this_command) {
        let problem = format!("{problem} by a command that runs inside it");
        return Err(Error::bad_choice(
            problem,
            "Nothing was changed. Run the command from another terminal.",
        ));
    }
    Ok(())
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct RemoveReport {
    pub rig_name: RigName,
    pub logical_id: SeatId,
    /// Its last conversation, which another seat can adopt.
    pub resume_token: Option<rig_model::Token>,
    pub warnings: Vec<String>,
}
