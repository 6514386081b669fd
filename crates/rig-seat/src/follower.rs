//! Follows an agent's live identity, and copies its conversation into the vault as it grows.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use rig_history::{Baseline, Recorder};
use rig_home::Lock;
use rig_host::{PaneRef, Tmux};
use rig_model::{Env, SeatState, Tally, Token, TurnError};
use rig_runtime::{Activity, Agent, Holder, HookEvent, Identity, Running};
use rig_store::{Place, Purpose, Store, StoreError};

use crate::archive::{conversation, lock_vault, occupy, save};
use crate::hook::{spooled_length, spooled_since};
use crate::unwritten::Unwritten;
use crate::witness::Witness;
use crate::{LaunchFile, LiveStatus, RunDir, SeatError};

// Changes in the watched folders drive the work. These timers only catch what no file shows.
const WHILE_STARTING: Duration = Duration::from_millis(250);
const WHILE_WORKING: Duration = Duration::from_secs(1);
const WHILE_IDLE: Duration = Duration::from_secs(60);
/// A title follows the files that change with it, so it is read again: soon, then ever later.
const SHORTEST_TITLE_LAG: Duration = Duration::from_millis(50);
const LONGEST_TITLE_LAG: Duration = Duration::from_secs(3);
/// A runtime that has shown nothing for this long is waiting for a person.
const START_UP: Duration = Duration::from_secs(30);

pub(crate) struct Follower<'a> {
    launch: &'a LaunchFile,
    folder: &'a RunDir,
    agent: &'static dyn Agent,
    place: &'a Place,
    tmux: Tmux,
    witness: Witness<'a>,
    began: Instant,
    current: Option<Followed>,
    /// Conversations that the runtime has left, until their last bytes are on record.
    former: Vec<Followed>,
    /// Where those grew. The runtime may go back to one with no other sign.
    former_folders: Vec<PathBuf>,
    /// Whether the runtime has shown the conversation that it was launched for.
    has_arrived: bool,
    shown_state: Option<SeatState>,
    reads_title: bool,
    changed_at: Instant,
    hook_offset: u64,
}

struct Followed {
    token: Token,
    recorder: Recorder,
    /// `None` until the conversation has its row.
    baseline: Option<Baseline>,
    is_saved: bool,
    is_occupant: bool,
    was_busy: bool,
    unwritten: Unwritten,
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
        let mut follower = Self {
            launch,
            folder,
            agent: rig_runtime::named(&launch.record.runtime)?.agent()?,
            place: launch.record.place.as_ref()?,
            tmux: Tmux::new(&launch.home),
            witness: Witness::new(launch, folder, env),
            began: Instant::now(),
            current: None,
            former: Vec::new(),
            former_folders: Vec::new(),
            has_arrived: status.unsaved_occupant.is_some(),
            shown_state: None,
            reads_title: false,
            changed_at: Instant::now(),
            // After an upgrade, the earlier calls have been seen to.
            hook_offset: spooled_length(folder),
        };
        // Followed from the start, so that turns are kept even if the runtime never shows its token.
        let launched_for = launch.record.purpose.token().filter(|_| !launch.record.is_shell);
        if let Some(token) = status.token.as_ref().or(launched_for) {
            follower.switch_to(token.clone());
        }
        Some(follower)
    }

    /// False if another launcher has the conversation that this launch is for.
    pub(crate) fn has_claim(&self) -> bool {
        self.current.as_ref().is_none_or(|followed| followed.claim.is_some())
    }

    /// The conversation that should be the seat's occupant on record, and is not yet.
    pub(crate) fn unsaved_occupant(&self) -> Option<Token> {
        let followed = self.current.as_ref()?;
        followed.is_due(self.has_arrived).then(|| followed.token.clone())
    }

    pub(crate) fn last_error(&self) -> Option<TurnError> {
        self.current.as_ref()?.baseline.as_ref()?.tally().last_error
    }

    fn switch_to(&mut self, token: Token) {
        if let Some(mut left) = self.current.take() {
            left.claim = None;
            self.former_folders.extend(left.recorder.folders());
            self.former.push(left);
        }
        let home = &self.launch.home;
        self.current = Some(Followed {
            recorder: Recorder::new(conversation(home, self.agent, &token, &self.place.config_dir)),
            claim: Lock::acquire(&home.conversation_lock(&token), Duration::ZERO).ok().flatten(),
            token,
            baseline: None,
            is_saved: true,
            is_occupant: false,
            was_busy: false,
            unwritten: Unwritten::default(),
        });
    }

    pub(crate) fn folders(&self) -> Vec<PathBuf> {
        let mut folders = self.agent.signal_folders(&self.place.config_dir);
        folders.push(self.folder.path().to_owned());
        folders.extend(self.current.iter().flat_map(|followed| followed.recorder.folders()));
        folders.extend(self.former_folders.iter().cloned());
        folders.sort();
        folders.dedup();
        folders
    }

    pub(crate) fn saw_change(&mut self) {
        self.changed_at = Instant::now();
    }

    /// Whether a turn has ended that the transcript has yet to show.
    pub(crate) fn awaits_record(&self) -> bool {
        self.current.as_ref().is_some_and(|it| it.unwritten.is_waiting())
    }

    /// The same, or a hook has called since the last look.
    pub(crate) fn may_have_ended_turn(&self) -> bool {
        self.awaits_record() || spooled_length(self.folder) > self.hook_offset
    }

    pub(crate) fn patience(&self, status: &LiveStatus) -> Duration {
        let usual = match status.state {
            SeatState::Starting if self.began.elapsed() < START_UP => WHILE_STARTING,
            SeatState::Idle if status.trouble.is_none() && !self.awaits_record() => WHILE_IDLE,
            _ => WHILE_WORKING,
        };
        let quiet = self.changed_at.elapsed();
        if self.reads_title && quiet < LONGEST_TITLE_LAG {
            usual.min(SHORTEST_TITLE_LAG.max(quiet * 2))
        } else {
            usual
        }
    }

    pub(crate) fn observe(&mut self, status: &mut LiveStatus) {
        // Reading a title costs a call to tmux, and at rest it changes only along with a file.
        let rests = status.state == SeatState::Idle && self.changed_at.elapsed() >= WHILE_IDLE;
        let Some(child) = status.child.as_ref().filter(|_| !(rests && self.reads_title)) else {
            return;
        };
        let (config_dir, run_dir) = (self.place.config_dir.as_path(), self.folder.path());
        let running =
            Running { child, known: status.runtime.as_ref(), config_dir, run_dir, title: None };
        let pane = PaneRef::own(&status.launch);
        let mut seen = self.agent.observe(&running);
        if let Identity::NeedsTitle { .. } = seen.identity
            && let Some(screen) = pane.as_ref().and_then(|pane| self.tmux.screen(pane).ok())
        {
            self.reads_title = true;
            seen = self.agent.observe(&Running { title: Some(&screen.title), ..running });
        }

        status.runtime = seen.process;
        status.state = state_of(seen.activity);
        self.witness.saw_version(seen.version);
        if let Identity::Proven { token, .. } | Identity::NeedsTitle { token: Some(token) } =
            seen.identity
        {
            self.has_arrived |= match &self.launch.record.purpose {
                Purpose::Fresh { .. } => !self.launch.record.is_shell,
                Purpose::Resume { token: expected } => *expected == token,
            };
            if self.current.as_ref().is_none_or(|followed| followed.token != token) {
                self.switch_to(token.clone());
            }
            status.token = Some(token);
        }
        if status.state != SeatState::Starting
            && self.shown_state.replace(status.state) != Some(status.state)
            && let Some(pane) = &pane
        {
            // The status line is a courtesy: failing to set it changes nothing.
            let _ = self.tmux.set_state(pane, status.state.as_str());
        }
    }

    pub(crate) fn keep_record(&mut self, status: &LiveStatus) -> Result<(), SeatError> {
        let mut store = LazyStore(&self.launch.home, None);
        let before =
            self.current.as_ref().and_then(|it| Some(it.baseline.as_ref()?.tally().clone()));
        let grew = self.record(&mut store, status.state == SeatState::Busy)?;
        if self.note_what_no_file_shows(status, before) {
            self.record(&mut store, false)?;
        }
        let is_working = self
            .current
            .iter()
            .flat_map(|it| &it.baseline)
            .any(|baseline| baseline.tally().turn_is_open);
        self.witness.keep_record(&mut store, status, grew, is_working)
    }

    /// Returns whether the baseline has something new to save.
    fn note_what_no_file_shows(&mut self, status: &LiveStatus, before: Option<Tally>) -> bool {
        let events = spooled_since(self.folder, &mut self.hook_offset);
        let Some(Followed { token, baseline: Some(baseline), unwritten, is_saved, .. }) =
            &mut self.current
        else {
            return false;
        };
        let finished = HookEvent::TurnFinished { token: token.clone() };
        let calls = events.iter().filter(|event| **event == finished).count();
        let is_idle = status.state == SeatState::Idle;
        let turns = unwritten.see(baseline.tally(), calls, is_idle, Instant::now());
        if turns > 0 {
            baseline.note_unwritten(turns);
            *is_saved = false;
        }
        if let Some(before) = before.filter(|before| before.prompts < baseline.tally().prompts)
            && let Some(own) = &status.runtime
            && self.agent.holder_but(Some(own.pid), &self.place.config_dir, token) != Holder::Nobody
        {
            baseline.note_shared(before.records);
            *is_saved = false;
        }
        !*is_saved
    }

    /// Notes what only a live runtime can show.
    pub(crate) fn before_stop(&mut self, status: &LiveStatus) {
        self.witness.list_processes(status);
    }

    /// The last record, once the runtime has written all that it will.
    pub(crate) fn finish(&mut self) {
        let mut store = LazyStore(&self.launch.home, None);
        if let Err(error) =
            self.record(&mut store, false).and_then(|_| self.witness.finish(&mut store))
        {
            tracing::warn!(%error, "the end of the conversation is not on record");
        }
    }

    /// Returns whether the current conversation grew.
    fn record(&mut self, store: &mut LazyStore<'_>, is_busy: bool) -> Result<bool, SeatError> {
        let (launch, place) = (self.launch, self.place);
        let mut grew = false;
        if let Some(followed) = &mut self.current {
            grew = followed.record(launch, place, store)?;
            self.witness.saw_touched(followed.recorder.take_touched());
            if is_busy && !followed.was_busy {
                store.get()?.set_was_busy(&followed.token)?;
                followed.was_busy = true;
            }
            if followed.is_due(self.has_arrived) {
                occupy(store.get()?, &launch.address, &followed.token)?;
                followed.is_occupant = true;
            }
        }
        while let Some(left) = self.former.last_mut() {
            left.record(launch, place, store)?;
            self.former.pop();
        }
        Ok(grew)
    }
}

pub fn state_of(activity: Activity) -> SeatState {
    match activity {
        Activity::Unreported => SeatState::Starting,
        Activity::Idle => SeatState::Idle,
        Activity::Busy => SeatState::Busy,
        Activity::NeedsInput => SeatState::NeedsInput,
    }
}

impl Followed {
    /// A runtime that came up blank in place of a resume must not displace the real occupant.
    fn is_due(&self, has_arrived: bool) -> bool {
        let is_used =
            self.was_busy || self.baseline.as_ref().is_some_and(|it| it.tally().prompts > 0);
        !self.is_occupant && (has_arrived || is_used)
    }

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
}
