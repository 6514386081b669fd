//! One survey of every rig: raises alerts, keeps the streaks, and starts what is due.

mod concerns;
mod restart;
mod sight;

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use rig_core::{DaemonCore, RigFacts, SeatFacts};
use rig_home::{Lock, crash_point};
use rig_model::{Address, RigName, SeatId, SeatState, counted};
use rig_seat::Ending;
use rig_store::supervision::{Cause, Phase, Streak, Withheld};
use rig_store::{EventKind, NewEvent, Store};

use self::restart::{End, Move, Sight, Tracker, delay};
use crate::alerts::Subject;
use crate::error::Error;
use crate::jobs::{Job, Jobs, Task};

/// Nothing tells when another command lets go of a rig.
const WHILE_BUSY: Duration = Duration::from_secs(1);
const BETWEEN_RECONCILIATIONS: Duration = Duration::from_secs(1);

pub(crate) struct Supervisor {
    pub jobs: Jobs,
    trackers: BTreeMap<Address, Tracker>,
    /// When each rig that should run last had its turn for a snapshot.
    snapshots: BTreeMap<RigName, Duration>,
    /// Whether the seats of the next survey are those that the daemon found at its start.
    is_starting: bool,
}

pub(crate) struct Survey<'a> {
    pub rigs: &'a DaemonCore,
    pub now: Duration,
    pub snapshot_interval: Duration,
    /// When to survey again if nothing changes.
    pub next: Duration,
}

impl Survey<'_> {
    fn again_at(&mut self, time: Duration) {
        self.next = self.next.min(time);
    }
}

impl Supervisor {
    pub(crate) fn new(is_starting: bool) -> Self {
        let (jobs, trackers, snapshots) = Default::default();
        Self { jobs, trackers, snapshots, is_starting }
    }

    pub(crate) fn survey(&mut self, survey: &mut Survey<'_>) -> Result<Vec<RigFacts>, Error> {
        let (home, store) = (survey.rigs.home(), survey.rigs.store());
        // In the middle of `up` or `down`, a seat that is in good hands looks dead.
        let mut locks = BTreeMap::new();
        for rig in store.rigs()?.into_iter().filter(|rig| !self.jobs.is_busy(&rig.name)) {
            let lock = Lock::acquire(&home.rig_lock(&rig.name), Duration::ZERO)?;
            locks.extend(lock.map(|lock| (rig.name, lock)));
        }
        let (statuses, streaks) = (survey.rigs.rigs()?, store.streaks()?);
        self.keep_track_of(&statuses, store)?;
        for rig in &statuses {
            let is_ours = locks.contains_key(&rig.status.rig_name);
            if !is_ours && !self.jobs.is_busy(&rig.status.rig_name) {
                survey.again_at(survey.now + WHILE_BUSY);
            }
            let mut due = Vec::new();
            for seat in &rig.seats {
                if self.tend(survey, seat, streaks.get(seat.address()), is_ours)? {
                    due.push(seat.status.logical_id.clone());
                }
            }
            if is_ours && let Some(job) = self.next_job(survey, rig, due) {
                self.jobs.begin(home, job)?;
            }
        }
        Ok(statuses)
    }

    fn keep_track_of(&mut self, rigs: &[RigFacts], store: &Store) -> Result<(), Error> {
        let seats: BTreeSet<_> =
            rigs.iter().flat_map(|rig| &rig.seats).map(SeatFacts::address).collect();
        if std::mem::take(&mut self.is_starting) {
            self.trackers.extend(seats.iter().map(|&seat| (seat.clone(), Tracker::inherited())));
        }
        self.trackers.retain(|address, _| seats.contains(address));
        self.snapshots.retain(|name, _| {
            rigs.iter().any(|rig| rig.status.rig_name == *name && rig.record.should_run)
        });

        let subjects = rigs.iter().map(|rig| Subject::Rig(&rig.status.rig_name));
        let subjects = subjects.chain(seats.into_iter().map(Subject::Seat)).chain([Subject::Home]);
        let keys: BTreeSet<_> = subjects.map(Subject::key).collect();
        Ok(store.prune_concerns(|key| keys.contains(key))?)
    }

    /// Returns whether the seat is to be restarted now. `is_ours` is false while its rig is busy.
    fn tend(
        &mut self,
        survey: &mut Survey<'_>,
        seat: &SeatFacts,
        streak: Option<&Streak>,
        is_ours: bool,
    ) -> Result<bool, Error> {
        let (rigs, address) = (survey.rigs, seat.address());
        let tracker = self.trackers.entry(address.clone()).or_default();
        let (mut sight, ending) = sight::sight(rigs, seat)?;
        let subject = Subject::Seat(address);
        let mut noticed = Vec::new();
        match &sight {
            Sight::Running => noticed
                .extend(concerns::of_outcome(seat).into_iter().chain(concerns::of_work(seat))),
            Sight::Dead(dead) => {
                let died_by_itself = dead.has_pane && matches!(ending, Some(Ending::Exited(_)));
                let crash = concerns::of_crash(seat, ending.as_ref())
                    .filter(|_| dead.end == End::Crashed && (is_ours || died_by_itself));
                match crash {
                    // It went down with the machine. What matters is how it comes back.
                    Some(crash) if tracker.is_inherited && !dead.has_pane => {
                        subject.overlook(rigs, &crash)?
                    }
                    crash => noticed.extend(crash),
                }
                if is_ours {
                    noticed.extend(concerns::of_outcome(seat));
                } else {
                    sight = Sight::Unclear;
                }
            }
            Sight::Stopped | Sight::Unclear => {}
        }
        noticed.iter().try_for_each(|concern| subject.note(rigs, concern))?;

        let next = tracker.step(&sight, streak, survey.now);
        record(rigs.store(), address, &next)?;
        match next {
            Move::Wait(until) => survey.again_at(until),
            Move::Schedule(_, streak) => survey.again_at(survey.now + delay(streak.restarts)),
            Move::Restart(..) => return Ok(true),
            Move::Stay | Move::Forget | Move::Withhold(..) => {}
        }
        Ok(false)
    }

    fn next_job(
        &mut self,
        survey: &mut Survey<'_>,
        rig: &RigFacts,
        due: Vec<SeatId>,
    ) -> Option<Job> {
        let job = |task, seats| Some(Job { task, rig: rig.status.rig_name.clone(), seats });
        if !due.is_empty() {
            return job(Task::Restore, due);
        }
        if !rig.record.should_run {
            return None;
        }
        let last = self.snapshots.entry(rig.status.rig_name.clone()).or_insert(survey.now);
        if survey.now >= *last + survey.snapshot_interval {
            *last = survey.now;
            return job(Task::Snapshot, Vec::new());
        }
        survey.again_at(*last + survey.snapshot_interval);

        let answered: Vec<_> = rig.seats.iter().filter(|seat| may_be_answered(seat)).collect();
        if answered.is_empty()
            || self.jobs.has_just_ended(
                &rig.status.rig_name,
                Task::Reconcile,
                BETWEEN_RECONCILIATIONS,
            )
        {
            return None;
        }
        job(Task::Reconcile, answered.iter().map(|seat| seat.status.logical_id.clone()).collect())
    }
}

fn may_be_answered(seat: &SeatFacts) -> bool {
    matches!(seat.status.state, SeatState::Idle | SeatState::Busy)
        && seat.record.standing_of_launch().is_some_and(|standing| standing.is_dialog())
}

fn record(store: &Store, address: &Address, next: &Move) -> Result<(), Error> {
    let (kind, reason, streak) = match next {
        Move::Stay | Move::Wait(_) => return Ok(()),
        Move::Forget => return Ok(store.set_streak(address, None)?),
        Move::Schedule(cause, streak) => (EventKind::RestartScheduled, cause.as_str(), streak),
        Move::Restart(cause, streak) => (EventKind::RestartBegun, cause.as_str(), streak),
        Move::Withhold(why, streak) => (EventKind::RestartWithheld, why.as_str(), streak),
    };
    let detail = match next {
        Move::Restart(Cause::Start, _) => "it was not running when the daemon started".to_owned(),
        _ => describe(address, streak),
    };
    let event = NewEvent::of_seat(kind, address, Some(reason), &detail);
    store.transaction(|| {
        store.set_streak(address, Some(streak))?;
        match next {
            Move::Withhold(Withheld::CrashLoop | Withheld::WouldStartFresh, _) => {
                store.journal_alert(event)
            }
            _ => store.journal(event),
        }
    })?;
    crash_point("daemon.streak_recorded");
    Ok(())
}

/// Where a streak stands, in words.
pub(crate) fn describe(address: &Address, streak: &Streak) -> String {
    let Streak { restarts, phase, .. } = streak;
    let why = match phase {
        Phase::Waiting(_) => {
            return format!("restart {restarts} comes after {} s", delay(*restarts).as_secs());
        }
        Phase::Restarted => return format!("restart {restarts}"),
        Phase::Left(Withheld::CleanExit) => "it was ended on purpose, or finished".to_owned(),
        Phase::Left(Withheld::Never) => "its spec says `restart: never`".to_owned(),
        Phase::Left(Withheld::Shell) => "a person opened a shell in its pane".to_owned(),
        Phase::Left(Withheld::AwaitingDecision) => "it awaits a decision".to_owned(),
        Phase::Left(Withheld::WouldStartFresh) => {
            "its restore policy would replace its conversation".to_owned()
        }
        Phase::Left(Withheld::CrashLoop) => {
            format!("the daemon gave up after {}", counted(*restarts as usize, "restart"))
        }
    };
    format!("it stays down: {why}. `rig up {}` tries it again.", address.rig)
}
