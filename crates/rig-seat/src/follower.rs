//! Copies the conversation that an agent holds into the vault as it grows, and puts on record
//! what the observer has seen of it.

use std::path::PathBuf;
use std::time::Duration;

use rig_history::{Baseline, Recorder};
use rig_home::{Lock, remove};
use rig_model::{Env, SeatState, Tally, Token, TurnError};
use rig_runtime::{Agent, Holder};
use rig_store::{Place, Store, StoreError};

use crate::archive::{conversation, lock_vault, occupy, save};
use crate::observer::{Overdue, SharedObserver, Sighting};
use crate::witness::Witness;
use crate::{LaunchFile, LiveStatus, RunDir, SeatError, Unsaved};

pub(crate) struct Follower<'a> {
    launch: &'a LaunchFile,
    agent: &'static dyn Agent,
    place: &'a Place,
    witness: Witness<'a>,
    current: Option<Followed>,
    /// Conversations that the runtime has left, until their last bytes are on record.
    former: Vec<Followed>,
    /// Where those grew. The runtime may go back to one with no other sign.
    former_folders: Vec<PathBuf>,
}

struct Followed {
    token: Token,
    recorder: Recorder,
    hides_failed_writes: bool,
    /// `None` until the conversation has its row.
    baseline: Option<Baseline>,
    is_saved: bool,
    is_occupant: bool,
    was_busy: bool,
    /// Keeps another seat from being launched on it.
    claim: Option<Lock>,
}

/// Opened only when there is something to write, and never held: the file may be replaced by a
/// recovery or migrated by a newer `rig`.
pub(crate) struct LazyStore<'a>(&'a rig_home::Home, Option<Store>);

impl LazyStore<'_> {
    pub(crate) fn get(&mut self) -> Result<&Store, StoreError> {
        let store = self.1.take().map_or_else(|| Store::open_existing(self.0), Ok)?;
        Ok(self.1.insert(store))
    }
}

impl<'a> Follower<'a> {
    /// `None` for a seat that has no conversation. After an upgrade it goes on from `status`.
    pub(crate) fn new(
        launch: &'a LaunchFile,
        folder: &'a RunDir,
        env: &Env,
        status: &LiveStatus,
    ) -> Option<Self> {
        let (agent, place) = launch.agent()?;
        let mut follower = Self {
            launch,
            agent,
            place,
            witness: Witness::new(launch, folder, env),
            current: None,
            former: Vec::new(),
            former_folders: Vec::new(),
        };
        // Followed from the start, so that turns are kept even if the runtime never shows its token.
        let launched_for = launch.record.purpose.token().filter(|_| !launch.record.is_shell);
        if let Some(token) = status.token.as_ref().or(launched_for) {
            follower.switch_to(token);
        }
        Some(follower)
    }

    /// False if another launcher has the conversation that this launch is for.
    pub(crate) fn has_claim(&self) -> bool {
        self.current.as_ref().is_none_or(|followed| followed.claim.is_some())
    }

    pub(crate) fn last_error(&self) -> Option<TurnError> {
        self.tally()?.last_error
    }

    fn tally(&self) -> Option<&Tally> {
        Some(self.current.as_ref()?.baseline.as_ref()?.tally())
    }

    fn follow(&self, token: &Token) -> Followed {
        let conversation =
            conversation(&self.launch.home, self.agent, token, &self.place.config_dir);
        Followed {
            token: token.clone(),
            hides_failed_writes: conversation.format.grammar().hides_failed_writes,
            recorder: Recorder::new(conversation),
            baseline: None,
            is_saved: true,
            is_occupant: false,
            was_busy: false,
            claim: None,
        }
    }

    fn switch_to(&mut self, token: &Token) {
        if let Some(mut left) = self.current.take() {
            left.claim = None;
            self.former_folders.extend(left.recorder.folders());
            self.former.push(left);
        }
        let returning = self.former.extract_if(.., |it| it.token == *token).last();
        let claim = Lock::acquire(&self.launch.home.conversation_lock(token), Duration::ZERO);
        self.current = Some(Followed {
            claim: claim.ok().flatten(),
            is_occupant: false,
            ..returning.unwrap_or_else(|| self.follow(token))
        });
    }

    /// Catches up with the observer, which may have seen conversations come and go meanwhile.
    pub(crate) fn catch_up(&mut self, observer: &SharedObserver<'_>) -> Sighting {
        let (sighting, unconfirmed) = {
            let observer = observer.lock();
            (observer.sighting().clone(), observer.unconfirmed())
        };
        if let Some(token) = &sighting.token
            && self.current.as_ref().is_none_or(|followed| followed.token != *token)
        {
            self.switch_to(token);
        }
        for token in &unconfirmed {
            if self.current.iter().chain(&self.former).all(|followed| followed.token != *token) {
                self.former.push(self.follow(token));
            }
        }
        self.witness.saw_version(sighting.version.clone());
        sighting
    }

    /// Tells the observer where the conversations grow.
    pub(crate) fn aim(&self, observer: &SharedObserver<'_>) {
        let mut folders = self.former_folders.clone();
        folders.extend(self.current.iter().flat_map(|followed| followed.recorder.folders()));
        let transcript = self.current.as_ref().and_then(|followed| {
            Some((
                &followed.token,
                self.place.config_dir.join(followed.baseline.as_ref()?.main_file()?),
            ))
        });
        observer.aim(folders, transcript);
    }

    pub(crate) fn keep_record(
        &mut self,
        observer: &SharedObserver<'_>,
        sighting: &Sighting,
        status: &LiveStatus,
    ) -> Result<(), SeatError> {
        let mut store = LazyStore(&self.launch.home, None);
        let before = self.tally().cloned();
        let grew = self.record(&mut store, observer, sighting)?;
        if let Some(before) = before {
            self.note_second_process(&mut store, observer, status, &before)?;
        }
        let is_working = self.tally().is_some_and(|tally| tally.turn_is_open);
        self.witness.keep_record(&mut store, status, grew, is_working)
    }

    fn note_second_process(
        &mut self,
        store: &mut LazyStore<'_>,
        observer: &SharedObserver<'_>,
        status: &LiveStatus,
        before: &Tally,
    ) -> Result<(), SeatError> {
        if let Some(followed) = &mut self.current
            && let Some(baseline) = &mut followed.baseline
            && before.prompts < baseline.tally().prompts
            && let Some(own) = &status.runtime
        {
            let (config_dir, token) = (&self.place.config_dir, &followed.token);
            if self.agent.holder_but(Some(own.pid), config_dir, token) != Holder::Nobody {
                baseline.note_shared(before.records);
            } else if observer.lock().is_anothers_turn(before, baseline.tally()) {
                // Nothing shows since when that process has had it open.
                baseline.note_shared(0);
            } else {
                return Ok(());
            }
            followed.is_saved = false;
            followed.record(self.launch, self.place, store)?;
        }
        Ok(())
    }

    /// Notes what only a live runtime can show.
    pub(crate) fn before_stop(&mut self, status: &LiveStatus) {
        self.witness.list_processes(status);
    }

    /// The last record, once the runtime has written all that it will. What cannot be saved now
    /// stays in the turn log, for the next command that changes the rig.
    pub(crate) fn finish(&mut self, observer: &SharedObserver<'_>) {
        let LaunchFile { home, address, .. } = self.launch;
        let mut store = LazyStore(home, None);
        let sighting = self.catch_up(observer);
        let mut finish = || {
            self.record(&mut store, observer, &sighting)?;
            let unsaved = Unsaved::from(observer.lock().turn_log());
            if unsaved.is_empty() {
                remove(&home.turn_log(address))?;
            } else {
                unsaved.save(home, store.get()?, address)?;
            }
            self.witness.finish(&mut store)
        };
        if let Err(error) = finish() {
            tracing::warn!(%error, "the end of the conversation is not on record");
        }
    }

    /// Returns whether the current conversation grew.
    fn record(
        &mut self,
        store: &mut LazyStore<'_>,
        observer: &SharedObserver<'_>,
        sighting: &Sighting,
    ) -> Result<bool, SeatError> {
        let (launch, place) = (self.launch, self.place);
        let mut grew = false;
        if let Some(followed) = &mut self.current {
            grew = followed.record(launch, place, store)?;
            self.witness.saw_touched(followed.recorder.take_touched());
            if sighting.state == SeatState::Busy && !followed.was_busy {
                store.get()?.set_was_busy(&followed.token)?;
                followed.was_busy = true;
            }
            let is_used = followed.baseline.as_ref().is_some_and(|it| it.tally().prompts > 0);
            if !followed.is_occupant && (sighting.is_occupant || is_used) {
                occupy(store.get()?, &launch.address, &followed.token)?;
                followed.is_occupant = true;
                observer.lock().mark_occupant_saved(&followed.token);
            }
            followed.confirm(launch, place, store, observer, false)?;
        }
        for left in &mut self.former {
            left.record(launch, place, store)?;
            left.confirm(launch, place, store, observer, true)?;
        }
        let mut observer = observer.lock();
        let unconfirmed = observer.unconfirmed();
        self.former.retain(|left| unconfirmed.contains(&left.token));
        // A log that is behind is the observer's trouble, and holds up no record.
        let _ = observer.write_log();
        Ok(grew)
    }
}

impl Followed {
    fn record(
        &mut self,
        launch: &LaunchFile,
        place: &Place,
        store: &mut LazyStore<'_>,
    ) -> Result<bool, SeatError> {
        let _lock = lock_vault(&launch.home, &self.token)?;
        let enrol = |store: &Store| {
            store.add_conversation(&launch.address, &self.token, &launch.record.runtime, place)
        };
        let baseline = match &mut self.baseline {
            Some(baseline) => baseline,
            unread @ None => {
                let store = store.get()?;
                enrol(store)?;
                unread.insert(store.baseline(&self.token)?)
            }
        };
        let grew = self.recorder.record(baseline)?;
        self.is_saved &= !grew;
        if !self.is_saved {
            let store = store.get()?;
            store.transaction(|| {
                // Its row is missing if the database has been recovered from an older backup.
                enrol(store)?;
                save(store, &self.token, baseline)
            })?;
            self.is_saved = true;
        }
        Ok(grew)
    }

    /// Sets the observer's evidence beside the vault's copy, and records what that lacks.
    fn confirm(
        &mut self,
        launch: &LaunchFile,
        place: &Place,
        store: &mut LazyStore<'_>,
        observer: &SharedObserver<'_>,
        is_left: bool,
    ) -> Result<(), SeatError> {
        let Some(baseline) = &mut self.baseline else { return Ok(()) };
        let overdue = observer.lock().confirm(&self.token, baseline.tally(), is_left);
        if overdue == Overdue::default() {
            return Ok(());
        }
        let before = baseline.clone();
        let is_final = is_left || self.hides_failed_writes;
        if is_final {
            baseline.note_lost(overdue.shortfall);
        }
        if !is_left && !overdue.shortfall.is_none() {
            baseline.note_unwritten(overdue.shortfall.turns.max(1));
        }
        if overdue.is_deleted {
            baseline.note_deleted();
        }
        if overdue.is_rewound {
            baseline.note_rewound();
        }
        self.is_saved &= *baseline == before;
        self.record(launch, place, store)?;
        observer.lock().mark_saved(&self.token, overdue, is_final);
        Ok(())
    }
}
