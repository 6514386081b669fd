//! How long the observer may sleep.

use std::time::Duration;

use rig_model::SeatState;

use super::Observer;
use super::transcript::TranscriptWatch;

// Changes in the watched folders drive the work. These timers only catch what no file shows.
const WHILE_STARTING: Duration = Duration::from_millis(250);
pub(crate) const WHILE_WORKING: Duration = Duration::from_secs(1);
pub(crate) const WHILE_IDLE: Duration = Duration::from_secs(60);
/// A screen follows the files that change with it, so it is read again: soon, then ever later.
const SHORTEST_SCREEN_LAG: Duration = Duration::from_millis(50);
pub(super) const LONGEST_SCREEN_LAG: Duration = Duration::from_secs(3);
/// A runtime that has shown nothing for this long is waiting for a person.
const START_UP: Duration = Duration::from_secs(30);

impl Observer<'_> {
    pub(super) fn patience(&mut self) -> Duration {
        let quiet = self.changed_at.elapsed();
        let is_starting = self.launched.elapsed().is_ok_and(|age| age < START_UP);
        let is_in_doubt = self.sighting.trouble.is_some()
            || self.transcript.as_ref().is_some_and(TranscriptWatch::is_in_doubt);
        // With no room to make a transcript, a first turn may show in the title alone.
        let has_only_title = self.reads_title && self.transcript.is_none();
        let usual = match self.sighting.state {
            SeatState::Starting if is_starting => WHILE_STARTING,
            _ if has_only_title && self.is_short_of_room() => WHILE_STARTING,
            SeatState::Idle if !is_in_doubt && !has_only_title => WHILE_IDLE,
            _ => WHILE_WORKING,
        };
        let follows_screen = self.reads_title || self.may_be_rewinding();
        let is_lagging = follows_screen && quiet < LONGEST_SCREEN_LAG;
        self.is_resting =
            self.sighting.state == SeatState::Idle && !is_lagging && usual > WHILE_STARTING;
        if is_lagging { usual.min(SHORTEST_SCREEN_LAG.max(quiet * 2)) } else { usual }
    }
}
