//! The daemon's time, counted from its start. Setting the system's clock does not move it.

use std::time::{Duration, Instant};

/// In a debug build, how many times faster than real time the clock runs.
pub(crate) const SPEED_VARIABLE: &str = "RIG_CLOCK_SPEED";

#[derive(Debug, Clone, Copy)]
pub(crate) struct Clock {
    started: Instant,
    speed: u32,
}

impl Clock {
    pub(crate) fn start() -> Self {
        let speed = match std::env::var(SPEED_VARIABLE) {
            Ok(speed) if cfg!(debug_assertions) => speed.parse().unwrap_or(1).max(1),
            _ => 1,
        };
        Self { started: Instant::now(), speed }
    }

    pub(crate) fn now(self) -> Duration {
        self.started.elapsed() * self.speed
    }

    /// How long to sleep for the clock to show `time`.
    pub(crate) fn until(self, time: Duration) -> Duration {
        time.saturating_sub(self.now()) / self.speed
    }
}
