//! A live line for each seat while a rig comes up. Drawn on stderr, and only on a terminal.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::time::Duration;

use indicatif::{MultiProgress, ProgressBar, ProgressStyle};
use rig_api::SeatProgress;
use rig_model::Address;

use super::Tone;
use super::cell::Cell;

const TICK: Duration = Duration::from_millis(100);

pub(crate) struct LiveProgress {
    display: MultiProgress,
    lines: RefCell<BTreeMap<Address, ProgressBar>>,
    /// More lines than the terminal has could not be redrawn.
    room: usize,
}

impl LiveProgress {
    pub(crate) fn new(is_wanted: bool) -> Self {
        let display = MultiProgress::new();
        let rows = console::Term::stderr().size().0;
        let room =
            if is_wanted && !display.is_hidden() { usize::from(rows).saturating_sub(2) } else { 0 };
        Self { display, lines: RefCell::default(), room }
    }

    pub(crate) fn update(&self, seat: &Address, progress: SeatProgress) {
        let mut lines = self.lines.borrow_mut();
        // `rig start` brings up one rig after another, and only the current one is shown.
        if lines.keys().next().is_some_and(|shown| shown.rig != seat.rig) {
            std::mem::take(&mut *lines).values().for_each(ProgressBar::finish_and_clear);
        }
        if !lines.contains_key(seat) && lines.len() >= self.room {
            return;
        }
        let line = lines.entry(seat.clone()).or_insert_with(|| {
            let style = ProgressStyle::with_template("{spinner} {prefix:20} {wide_msg}");
            let line =
                self.display.add(ProgressBar::new_spinner().with_prefix(seat.seat.to_string()));
            line.set_style(style.unwrap_or_else(|_| ProgressStyle::default_spinner()));
            line.enable_steady_tick(TICK);
            line
        });
        let doing = |text: &str| line.set_message(Cell::toned(text, Tone::Quiet).painted());
        match progress {
            SeatProgress::Checking => doing("checking its history"),
            SeatProgress::Launching => doing("launching"),
            SeatProgress::Awaiting(check) => doing(&format!("waiting for the {check} check")),
            SeatProgress::Settled(status) => line.finish_with_message(Cell::word(status).painted()),
        }
    }
}

impl Drop for LiveProgress {
    fn drop(&mut self) {
        self.lines.get_mut().values().for_each(ProgressBar::finish_and_clear);
    }
}
