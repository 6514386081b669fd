//! Tells a process that has ended from one that cannot be seen. A sandbox with pids of its own shows
//! no process outside it, but a lock holds across that.

use std::path::Path;

use rig_home::Lock;
use rig_host::process;
use rig_model::{Presence, ProcessId};

/// Whether the process that took `lock` seems gone, while the lock is held by none that can be seen.
pub fn is_hidden_holder(holder: &ProcessId, lock: &Path) -> bool {
    process::presence(holder) == Presence::Gone
        && holder.boot == process::current().boot
        && Lock::is_held(lock)
        && process::lock_holders(lock).is_ok_and(|seen| seen.is_empty())
        // The holder may have let go while it was looked for.
        && Lock::is_held(lock)
}
