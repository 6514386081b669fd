//! How long the observer may sleep. Changes in the watched folders drive its work, and these timers
//! only catch what no file shows. Does no I/O.

use std::time::{Duration, Instant, SystemTime};

use rig_model::SeatState;

const PAUSE_WHILE_STARTING: Duration = Duration::from_millis(250);
pub(crate) const PAUSE_WHILE_WORKING: Duration = Duration::from_secs(1);
pub(crate) const PAUSE_WHILE_IDLE: Duration = Duration::from_secs(60);
/// A runtime that has shown nothing for this long is waiting for a person.
const LONGEST_START: Duration = Duration::from_secs(30);

const SHORTEST_SCREEN_LAG: Duration = Duration::from_millis(50);
const LONGEST_SCREEN_LAG: Duration = Duration::from_secs(3);

/// What the observer expects that no change in a file may announce.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Awaited {
    Nothing,
    /// A line of the transcript is incomplete, or the turn log could not be written.
    Write,
    /// There is no transcript yet. With no room to make one, a turn shows in the pane's title alone.
    FirstTurn {
        is_short_of_room: bool,
    },
}

pub(super) struct Pace {
    launched: SystemTime,
    files_changed_at: Instant,
    is_resting: bool,
}

impl Pace {
    pub(super) fn new(launched: SystemTime) -> Self {
        Self { launched, files_changed_at: Instant::now(), is_resting: false }
    }

    pub(super) fn note_file_change(&mut self) {
        self.files_changed_at = Instant::now();
        self.is_resting = false;
    }

    /// Whether the runtime is idle and no file has changed for a long time.
    pub(super) fn is_resting(&self) -> bool {
        self.is_resting
    }

    /// Whether the screen may have yet to catch up with the last change in a file.
    pub(super) fn screen_may_lag(&self) -> bool {
        screen_pause(self.files_changed_at.elapsed()).is_some()
    }

    pub(super) fn choose_pause(
        &mut self,
        state: SeatState,
        awaited: Awaited,
        reads_screen: bool,
    ) -> Duration {
        let may_be_starting = self.launched.elapsed().is_ok_and(|age| age < LONGEST_START);
        let usual = match (state, awaited) {
            (SeatState::Starting, _) if may_be_starting => PAUSE_WHILE_STARTING,
            (_, Awaited::FirstTurn { is_short_of_room: true }) => PAUSE_WHILE_STARTING,
            (SeatState::Idle, Awaited::Nothing) => PAUSE_WHILE_IDLE,
            _ => PAUSE_WHILE_WORKING,
        };
        let for_screen =
            if reads_screen { screen_pause(self.files_changed_at.elapsed()) } else { None };
        self.is_resting =
            state == SeatState::Idle && for_screen.is_none() && usual > PAUSE_WHILE_STARTING;
        for_screen.map_or(usual, |pause| pause.min(usual))
    }
}

/// A runtime redraws its screen some time after it writes a file, so the screen is read again:
/// soon at first, then less and less often. `None` once it must have caught up.
fn screen_pause(since_file_change: Duration) -> Option<Duration> {
    if since_file_change < LONGEST_SCREEN_LAG {
        Some(SHORTEST_SCREEN_LAG.max(since_file_change * 2))
    } else {
        None
    }
}
