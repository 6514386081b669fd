//! Watches an agent: which conversation it holds, what it is doing, and each turn that it takes.
//! What it sees goes into the seat's turn log at once. It never opens the database or the vault.

mod evidence;
mod pace;
mod rewind;
mod screen;
mod thread;
mod transcript;

use std::path::{Path, PathBuf};
use std::time::{Instant, SystemTime};

use rig_home::DiskError;
use rig_host::process::is_short_of_room;
use rig_host::{PaneRef, Tmux};
use rig_model::{Env, ProcessId, SeatState, Tally, Token, UnixMillis};
use rig_runtime::{Activity, Agent, Holder, Identity, Observation, Running, TurnReport};
use rig_store::{Place, Purpose};

use self::evidence::Evidence;
pub(crate) use self::evidence::Overdue;
pub(crate) use self::pace::{WHILE_IDLE, WHILE_WORKING};
use self::rewind::RewindWatch;
pub(crate) use self::thread::SharedObserver;
use self::transcript::{TranscriptWatch, Write};
use crate::hook::{spooled_length, spooled_since};
use crate::turn_log::{LogWriter, Stored, TurnLog};
use crate::{LaunchFile, LiveStatus, RunDir};

/// What the runtime last showed.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Sighting {
    pub runtime: Option<ProcessId>,
    pub token: Option<Token>,
    pub state: SeatState,
    pub version: Option<String>,
    /// Whether `token` has earned its place as the seat's occupant. A runtime that came up blank
    /// in place of a resume must not displace the real one.
    pub is_occupant: bool,
    /// Why the turn log is behind, while it is.
    pub trouble: Option<String>,
}

pub(crate) struct Observer<'a> {
    launch: &'a LaunchFile,
    folder: &'a RunDir,
    agent: &'static dyn Agent,
    place: &'a Place,
    tmux: Tmux,
    launcher: ProcessId,
    child: Option<ProcessId>,
    sighting: Sighting,
    has_arrived: bool,
    saved_occupant: Option<Token>,
    evidence: Evidence,
    /// The newest turn that the runtime had reported when its conversation last gained a prompt.
    began_by_last_prompt: Option<UnixMillis>,
    log: LogWriter,
    transcript: Option<TranscriptWatch>,
    rewind: RewindWatch,
    /// Where the transcript is, or would be made.
    transcript_folders: Vec<PathBuf>,
    recorder_folders: Vec<PathBuf>,
    hook_offset: u64,
    /// The state that the pane's status line shows.
    shown_state: Option<SeatState>,
    reads_title: bool,
    launched: SystemTime,
    changed_at: Instant,
    /// Whether the next look is only the timer's, long after any change.
    is_resting: bool,
}

impl<'a> Observer<'a> {
    /// `None` for a seat that has no conversation. After an upgrade it goes on from `status`.
    pub(crate) fn new(
        launch: &'a LaunchFile,
        folder: &'a RunDir,
        env: &Env,
        status: &LiveStatus,
    ) -> Option<Self> {
        let (agent, place) = launch.agent()?;
        let path = launch.home.turn_log(&launch.address);
        let (has_arrived, earlier) = match Stored::read(&path) {
            Ok(Stored::Log(log)) if log.launcher == status.launcher => {
                (log.has_arrived, log.conversations)
            }
            _ => (status.unsaved_occupant.is_some(), Vec::new()),
        };
        let is_saving_off =
            agent.about().transcript_switches.iter().any(|it| env.get(it).is_some());
        let mut observer = Self {
            launch,
            folder,
            agent,
            place,
            tmux: Tmux::new(&launch.home),
            launcher: status.launcher.clone(),
            child: status.child.clone(),
            sighting: Sighting {
                runtime: status.runtime.clone(),
                token: status.token.clone(),
                state: status.state,
                version: None,
                is_occupant: has_arrived && status.token.is_some(),
                trouble: None,
            },
            has_arrived,
            saved_occupant: None,
            evidence: Evidence::new(earlier, is_saving_off, Instant::now()),
            began_by_last_prompt: None,
            log: LogWriter::new(path),
            transcript: None,
            rewind: RewindWatch::default(),
            transcript_folders: Vec::new(),
            recorder_folders: Vec::new(),
            // After an upgrade, the earlier calls have been seen to.
            hook_offset: spooled_length(folder),
            shown_state: None,
            reads_title: false,
            launched: SystemTime::now(),
            changed_at: Instant::now(),
            is_resting: false,
        };
        observer.lose_transcript();
        Some(observer)
    }

    pub(crate) fn set_child(&mut self, child: Option<ProcessId>) {
        self.child = child;
    }

    pub(crate) fn sighting(&self) -> &Sighting {
        &self.sighting
    }

    pub(crate) fn turn_log(&self) -> TurnLog {
        let Sighting { token, is_occupant, .. } = &self.sighting;
        let is_unsaved = *is_occupant && *token != self.saved_occupant;
        TurnLog {
            launcher: self.launcher.clone(),
            runtime: self.launch.record.runtime.clone(),
            place: self.place.clone(),
            has_arrived: self.has_arrived,
            occupant: if is_unsaved { token.clone() } else { None },
            conversations: self.evidence.unconfirmed(),
        }
    }

    /// The first call takes the log's space. One that fails is made up for by the next.
    pub(crate) fn write_log(&mut self) -> Result<(), DiskError> {
        let written = self.log.write(self.turn_log());
        self.sighting.trouble = written.as_ref().err().map(ToString::to_string);
        written
    }

    /// The conversations of which something is unconfirmed.
    pub(crate) fn unconfirmed(&self) -> Vec<Token> {
        self.evidence.tokens().cloned().collect()
    }

    /// Sets the evidence of a conversation beside the vault's copy, which has this `tally`.
    pub(crate) fn confirm(&mut self, token: &Token, tally: &Tally, is_left: bool) -> Overdue {
        let mut overdue = self.evidence.confirm(token, tally, is_left, Instant::now());
        overdue.is_rewound &= !self.rewind.is_undecided();
        overdue
    }

    /// Whether the turn by which a conversation has just grown is one that this runtime did not take.
    pub(crate) fn is_anothers_turn(&mut self, before: &Tally, after: &Tally) -> bool {
        let seen = self.agent.about().reports_every_turn.then(|| self.observe()).flatten();
        let Some(TurnReport::Newest(began)) = seen.map(|seen| seen.turns) else { return false };
        let launched = jiff::Timestamp::try_from(self.launched).unwrap_or_default();
        std::mem::replace(&mut self.began_by_last_prompt, began) == began
            && began <= before.last_record_at
            && !before.turn_is_open
            && after.last_record_at > Some(UnixMillis(launched.as_millisecond()))
    }

    pub(crate) fn mark_saved(&mut self, token: &Token, saved: Overdue, is_final: bool) {
        self.evidence.mark_saved(token, saved, is_final);
    }

    pub(crate) fn mark_occupant_saved(&mut self, token: &Token) {
        self.saved_occupant = Some(token.clone());
    }

    /// The last look, just before the runtime is stopped or just after it has ended. It writes
    /// the log before it asks anything of tmux, which may be the very thing that is going away.
    pub(crate) fn look_last(&mut self, is_running: bool) {
        let events = spooled_since(self.folder, &mut self.hook_offset);
        let seen = if is_running && !self.reads_title { self.observe() } else { None };
        match &seen {
            Some(seen) => self.note(seen),
            None if is_running => self.look_at_transcript(TurnReport::Absent, Activity::Unreported),
            None => {}
        }
        self.note_hooks(&events);
        self.note_activity(seen);
        let _ = self.write_log();
        if is_running && let Some(pause) = self.rewind.time_to_decide() {
            std::thread::sleep(pause);
            self.look_for_rewind();
        }
    }

    pub(crate) fn see_orderly_end(&mut self) {
        self.evidence.see_orderly_end();
        let _ = self.write_log();
    }

    fn folders(&self) -> Vec<PathBuf> {
        let mut folders = self.agent.signal_folders(&self.place.config_dir);
        folders.push(self.folder.path().to_owned());
        folders.extend(self.transcript_folders.iter().chain(&self.recorder_folders).cloned());
        folders.sort();
        folders.dedup();
        folders
    }

    /// Returns whether anything is new.
    fn aim(&mut self, folders: Vec<PathBuf>, transcript: Option<(&Token, PathBuf)>) -> bool {
        let mut is_new =
            std::mem::replace(&mut self.recorder_folders, folders) != self.recorder_folders;
        if let Some((token, path)) = transcript
            && self.sighting.token.as_ref() == Some(token)
            && self.transcript.as_ref().is_none_or(|it| it.path() != path)
        {
            self.find_transcript(path);
            is_new = true;
        }
        is_new
    }

    fn find_transcript(&mut self, path: PathBuf) {
        self.transcript_folders = Vec::from_iter(path.parent().map(Path::to_owned));
        self.transcript = Some(TranscriptWatch::new(path, self.launched));
    }

    fn lose_transcript(&mut self) {
        let config_dir = &self.place.config_dir;
        let folders = self.agent.transcripts().new_file_folders(config_dir).into_iter();
        self.transcript_folders = folders.map(|folder| config_dir.join(folder)).collect();
        self.transcript = None;
    }

    fn is_short_of_room(&self) -> bool {
        is_short_of_room(self.transcript_folders.first().unwrap_or(&self.place.config_dir))
    }

    fn look(&mut self, has_changed: bool) {
        if has_changed {
            (self.changed_at, self.is_resting) = (Instant::now(), false);
        }
        // Read first, so that the report which is read next covers the turns that called them.
        let events = spooled_since(self.folder, &mut self.hook_offset);
        if self.reads_title {
            // Ahead of the title, which tmux may be slow to give.
            self.look_at_transcript(TurnReport::Absent, Activity::Unreported);
            let _ = self.write_log();
        }
        // Reading a title costs a call to tmux, and at rest it changes only along with a file.
        let seen = if self.reads_title && self.is_resting { None } else { self.observe() };
        seen.iter().for_each(|seen| self.note(seen));
        self.note_hooks(&events);
        self.note_activity(seen);
        let _ = self.write_log();
        self.look_for_rewind();
        self.show_state();
    }

    fn observe(&mut self) -> Option<Observation> {
        let running = Running {
            child: self.child.as_ref()?,
            known: self.sighting.runtime.as_ref(),
            config_dir: &self.place.config_dir,
            run_dir: self.folder.path(),
            title: None,
        };
        let seen = self.agent.observe(&running);
        if let Identity::NeedsTitle { .. } = seen.identity
            && let Some(screen) = self.pane().and_then(|pane| self.tmux.screen(&pane).ok())
        {
            self.reads_title = true;
            return Some(self.agent.observe(&Running { title: Some(&screen.title), ..running }));
        }
        Some(seen)
    }

    fn pane(&self) -> Option<PaneRef> {
        PaneRef::own(&self.launch.record.id)
    }

    fn note(&mut self, seen: &Observation) {
        self.sighting.runtime.clone_from(&seen.process);
        self.sighting.state = state_of(seen.activity);
        self.sighting.version = seen.version.clone().or(self.sighting.version.take());
        self.look_for_deletion();
        if let Identity::Proven { token, .. } | Identity::NeedsTitle { token: Some(token) } =
            &seen.identity
        {
            self.has_arrived |= match &self.launch.record.purpose {
                Purpose::Fresh { .. } => !self.launch.record.is_shell,
                Purpose::Resume { token: expected } => expected == token,
            };
            if self.sighting.token.as_ref() != Some(token) {
                (self.sighting.token, self.sighting.is_occupant) = (Some(token.clone()), false);
                self.rewind = RewindWatch::default();
                self.lose_transcript();
            }
        }
        let (Some(token), now) = (self.sighting.token.clone(), Instant::now()) else { return };
        self.evidence.see_turns(&token, seen.turns, now);
        // With room, a report is unreadable only for the instant in which it is being written.
        let mut report_folders = [&self.place.config_dir, self.folder.path()].into_iter();
        if seen.turns == TurnReport::Unreadable && report_folders.any(is_short_of_room) {
            let clock = UnixMillis(jiff::Timestamp::now().as_millisecond());
            self.evidence.see_nothing(&token, clock, now);
        }
        if self.reads_title || !matches!(seen.identity, Identity::Unknown(_)) {
            self.look_at_transcript(seen.turns, seen.activity);
        }
        if self.rewind.see_activity(seen.activity) {
            self.evidence.set_rewound(&token, true, now);
        }
        let has_turn = self.evidence.has_turn(&token);
        self.sighting.is_occupant |=
            self.has_arrived || has_turn || seen.activity == Activity::Busy;
    }

    fn note_hooks(&mut self, events: &[rig_runtime::HookEvent]) {
        for event in events {
            self.evidence.see_hook(self.sighting.token.as_ref(), event, Instant::now());
        }
    }

    fn note_activity(&mut self, seen: Option<Observation>) {
        if let Some((seen, token)) = seen.zip(self.sighting.token.as_ref()) {
            let is_short_of_room = self.is_short_of_room();
            self.evidence.see_activity(token, seen.activity, is_short_of_room, Instant::now());
        }
    }

    fn look_at_transcript(&mut self, turns: TurnReport, activity: Activity) {
        let Some(token) = self.sighting.token.clone() else { return };
        let (format, config_dir) = (self.agent.transcripts(), &self.place.config_dir);
        let is_short_of_room = self.is_short_of_room();
        // The recorder finds the file as a rule, but it has nothing to find until a line is whole.
        if self.transcript.is_none()
            && is_short_of_room
            && let Some(file) = format.files(config_dir, &token).into_iter().max()
        {
            self.find_transcript(config_dir.join(file));
        }
        // A runtime that reports its turns gives better evidence of them than its file does.
        let reports_turns = matches!(turns, TurnReport::Newest(_));
        let time_of = |line: &[u8]| match reports_turns {
            true => None,
            false => format.read(str::from_utf8(line).ok()?)?.time,
        };
        let write = match &mut self.transcript {
            Some(transcript) => transcript.look(is_short_of_room, time_of),
            None => (is_short_of_room && activity == Activity::Busy).then_some(Write::Failed),
        };
        let stays_failed =
            format.grammar().hides_failed_writes && self.evidence.has_failed_write(&token);
        if let Some(write) = write.filter(|_| !stays_failed) {
            let is_of_turn = !reports_turns || activity != Activity::Idle && write == Write::Failed;
            self.evidence.see_write(&token, write, is_of_turn, Instant::now());
        }
    }

    /// A file that is lost under a runtime stays held by it. One that it deletes, it lets go of.
    fn look_for_deletion(&mut self) {
        if let Some(token) = &self.sighting.token
            && self.transcript.as_ref().is_some_and(TranscriptWatch::has_just_gone)
            && self.sighting.runtime.is_some()
            && self.agent.holder(&self.place.config_dir, token) == Holder::Nobody
        {
            self.evidence.see_deletion(token, Instant::now());
        }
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
