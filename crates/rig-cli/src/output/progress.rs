//! A live line for each seat while a rig comes up. Drawn on stderr, and only on a terminal.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::time::Duration;

use indicatif::{MultiProgress, ProgressBar, ProgressStyle};
use rig_core::Progress;
use rig_model::SeatId;

use super::{Cell, Tone};

const TICK: Duration = Duration::from_millis(100);

pub(crate) struct LiveProgress {
    display: MultiProgress,
    lines: RefCell<BTreeMap<SeatId, ProgressBar>>,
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

    pub(crate) fn update(&self, seat: &SeatId, progress: Progress<'_>) {
        let mut lines = self.lines.borrow_mut();
        if !lines.contains_key(seat) && lines.len() >= self.room {
            return;
        }
        let line = lines.entry(seat.clone()).or_insert_with(|| {
            let style = ProgressStyle::with_template("{spinner} {prefix:20} {wide_msg}");
            let line = self.display.add(ProgressBar::new_spinner().with_prefix(seat.to_string()));
            line.set_style(style.unwrap_or_else(|_| ProgressStyle::default_spinner()));
            line.enable_steady_tick(TICK);
            line
        });
        let doing = |text: &str| line.set_message(Cell::toned(text, Tone::Quiet).painted());
        match progress {
            Progress::Checking => doing("checking its history"),
            Progress::Launching => doing("launching"),
            Progress::Awaiting(check) => doing(&format!("waiting for the {check} check")),
            Progress::Settled(standing) => {
                line.finish_with_message(Cell::word(standing.status).painted())
            }
        }
    }
}

impl Drop for LiveProgress {
    fn drop(&mut self) {
        self.lines.get_mut().values().for_each(ProgressBar::finish_and_clear);
    }
}
