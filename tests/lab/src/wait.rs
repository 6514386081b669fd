//! Waiting for a condition, never for a time.

use std::time::{Duration, Instant};

/// Long enough for a heavily loaded machine. Only a failing test waits it out.
pub const TIMEOUT: Duration = Duration::from_secs(90);

/// Polls until `holds` is true. `what` completes "gave up waiting until".
#[track_caller]
pub fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    eventually_some(what, || holds().then_some(()));
}

/// Polls until `look` finds something.
#[track_caller]
pub fn eventually_some<T>(what: &str, mut look: impl FnMut() -> Option<T>) -> T {
    let asked = Instant::now();
    loop {
        if let Some(found) = look() {
            return found;
        }
        assert!(asked.elapsed() < TIMEOUT, "gave up waiting until {what}");
        // Looking costs CPU that the awaited process needs, so look less often as time passes.
        let pause = asked.elapsed() / 8;
        std::thread::sleep(pause.clamp(Duration::from_millis(5), Duration::from_millis(500)));
    }
}
