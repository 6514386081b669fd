//! Exclusive locks that the kernel releases when their holder dies.

use std::fs::{File, TryLockError};
use std::path::Path;
use std::time::{Duration, Instant};

use crate::{At, DiskError, create_private_dir};

const POLL: Duration = Duration::from_millis(5);

/// Held until dropped. Its file is never deleted: a waiter would lock the unlinked one.
#[derive(Debug)]
#[must_use = "the lock is released when this is dropped"]
pub struct Lock(File);

impl Lock {
    /// Whether anyone holds it now. This takes a shared lock, so two callers at once do not mistake
    /// each other for a holder.
    pub fn is_held(path: &Path) -> bool {
        let Ok(file) = File::open(path) else { return false };
        matches!(Self(file).0.try_lock_shared(), Err(TryLockError::WouldBlock))
    }

    /// `None` if another holder still has it after `timeout`.
    pub fn acquire(path: &Path, timeout: Duration) -> Result<Option<Self>, DiskError> {
        let open = || File::options().create(true).truncate(false).write(true).open(path);
        let file = match (open(), path.parent()) {
            (Err(_), Some(folder)) => {
                create_private_dir(folder).and_then(|()| open().at("open", path))?
            }
            (opened, _) => opened.at("open", path)?,
        };
        let started = Instant::now();
        loop {
            match file.try_lock() {
                Ok(()) => return Ok(Some(Self(file))),
                Err(TryLockError::WouldBlock) if started.elapsed() >= timeout => return Ok(None),
                Err(TryLockError::WouldBlock) => std::thread::sleep(POLL),
                Err(TryLockError::Error(error)) => return Err(error).at("lock", path),
            }
        }
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        // Closing alone would leave it held by a child that another thread is about to exec.
        let _ = self.0.unlock();
    }
}
