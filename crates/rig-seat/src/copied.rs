//! A copy of a home has the original's status files, and must not take its processes for its own.

use std::path::Path;

use rig_home::Lock;
use rig_host::process::locks_namesake;

use crate::LiveStatus;

/// The id of no boot, so that a process which has it is gone, and is never signalled.
const ELSEWHERE: &str = "another home";

/// A launcher belongs to the home whose `seat_lock` it holds, by whatever path that is reached. To
/// any other home, its seat looks as it would after a power cut.
pub(crate) fn disowned(mut status: LiveStatus, seat_lock: Option<&Path>) -> LiveStatus {
    // `ps` does this for every seat, so the cheap test of the lock comes first.
    if seat_lock.is_some_and(|lock| !Lock::is_held(lock) && locks_namesake(&status.launcher, lock))
    {
        let below = status.child.iter_mut().chain(&mut status.runtime);
        below.chain([&mut status.launcher]).for_each(|process| process.boot = ELSEWHERE.to_owned());
    }
    status
}
