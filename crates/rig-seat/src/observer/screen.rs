//! What the observer reads from its pane and writes on it, besides the title.

use std::time::Instant;

use rig_model::SeatState;

use super::Observer;
use super::pace::LONGEST_SCREEN_LAG;
use super::rewind::RewindWatch;

impl Observer<'_> {
    pub(super) fn may_be_rewinding(&self) -> bool {
        let has_dialog = self.sighting.state == SeatState::NeedsInput;
        self.agent.transcripts().grammar().unsaved_rewind_dialog.is_some()
            && (self.rewind.is_undecided() || has_dialog && self.rewind == RewindWatch::Quiet)
    }

    pub(super) fn look_for_rewind(&mut self) {
        let is_worth_a_look =
            self.rewind.is_undecided() || self.changed_at.elapsed() < LONGEST_SCREEN_LAG;
        if self.may_be_rewinding()
            && is_worth_a_look
            && let Some(words) = self.agent.transcripts().grammar().unsaved_rewind_dialog
            && let Some(token) = &self.sighting.token
            && let Some(screen) = self.pane().and_then(|pane| self.tmux.screen(&pane).ok())
        {
            let shows_dialog = self.sighting.state == SeatState::NeedsInput && screen.shows(words);
            if self.rewind.see_screen(shows_dialog, self.agent.read_screen(&screen)) {
                self.evidence.set_rewound(token, false, Instant::now());
                let _ = self.write_log();
            }
        }
    }

    pub(super) fn show_state(&mut self) {
        let state = self.sighting.state;
        if state != SeatState::Starting
            && self.shown_state.replace(state) != Some(state)
            && let Some(pane) = self.pane()
        {
            // The status line is a courtesy: failing to set it changes nothing.
            let _ = self.tmux.set_state(&pane, state.as_str());
        }
    }
}
