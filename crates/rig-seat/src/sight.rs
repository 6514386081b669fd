//! Tells a process that has ended from one that cannot be seen. A sandbox with pids of its own shows
//! no process outside it, and a host none of another that shares its home, but a lock holds across both.

use std::path::Path;
use std::sync::LazyLock;

use rig_home::Lock;
use rig_host::process;
use rig_model::{Presence, ProcessId};

/// Whether the process that took `lock` seems gone, while the lock is held by none that can be seen.
pub fn is_hidden_holder(holder: &ProcessId, lock: &Path) -> bool {
    process::presence(holder) == Presence::Gone
        && Lock::is_held(lock)
        && process::lock_holders(lock).is_ok_and(|seen| seen.is_empty())
        // The holder may have let go while it was looked for.
        && Lock::is_held(lock)
}

/// For a process whose lock is still held: no lock outlasts a reboot, so another boot is another host's.
pub(crate) fn is_on_another_host(holder: &ProcessId) -> bool {
    static BOOT: LazyLock<String> = LazyLock::new(|| process::current().boot);
    holder.boot != *BOOT
}
