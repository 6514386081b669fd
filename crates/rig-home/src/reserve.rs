//! Disk space that is held back, so that a team can still be stopped and tidied on a full disk.

use std::fs::{self, File};
use std::io::Write;
use std::os::unix::fs::OpenOptionsExt;
use std::path::PathBuf;

use rig_model::{ErrorCode, Explain};

use crate::{At, DiskError, Home, create_private_dir};

pub const RESERVE_BYTES: u64 = 2 << 20;
/// The reserve is released one portion at a time, since whatever filled the disk may take the freed
/// space first. Each portion is a file, so releasing it frees an inode too.
const PORTIONS: u64 = 8;
const PORTION: u64 = RESERVE_BYTES / PORTIONS;

impl Home {
    fn portions(&self) -> impl Iterator<Item = PathBuf> {
        (0..PORTIONS).map(|number| self.reserve().join(number.to_string()))
    }

    /// Recreates the missing portions. The caller checks that the disk has room for them.
    pub fn refill_reserve(&self) -> Result<(), DiskError> {
        let is_whole = |path: &PathBuf| path.metadata().is_ok_and(|file| file.len() == PORTION);
        for path in self.portions().filter(|path| !is_whole(path)) {
            create_private_dir(&self.reserve())?;
            let mut bytes = vec![0; PORTION as usize];
            // A file system that compresses would give zeros no room at all.
            blake3::Hasher::new().finalize_xof().fill(&mut bytes);
            let file =
                File::options().write(true).create(true).truncate(true).mode(0o600).open(&path);
            file.and_then(|mut file| file.write_all(&bytes)).at("write", &path)?;
        }
        Ok(())
    }

    /// Runs `work`. Each time that it fails as on a full disk, frees a portion and tries again.
    pub fn retry_with_reserve<T, E: Explain>(
        &self,
        mut work: impl FnMut() -> Result<T, E>,
    ) -> Result<T, E> {
        loop {
            match work() {
                Err(error) if may_be_disk_full(&error) && self.release_portion() => {}
                result => return result,
            }
        }
    }

    /// Returns whether there was a portion to release.
    fn release_portion(&self) -> bool {
        let was_left = self.portions().any(|path| fs::remove_file(path).is_ok());
        // Some file systems reuse freed blocks only once the removal is on disk.
        let _ = crate::sync_dir(&self.reserve());
        was_left
    }
}

/// Whether a full disk may be the cause. SQLite does not always say why it could not write.
pub fn may_be_disk_full(error: &impl Explain) -> bool {
    error.has_code(ErrorCode::DiskFull) || error.has_code(ErrorCode::DatabaseUnwritable)
}

#[cfg(test)]
mod tests {
    use std::io::{self, ErrorKind};

    use super::*;

    #[test]
    fn the_reserve_goes_only_as_far_as_room_is_lacking() {
        let folder = tempfile::tempdir().unwrap();
        let home = Home::new(folder.path().to_owned(), folder.path().to_owned());
        let held =
            || home.portions().filter_map(|it| it.metadata().ok()).map(|it| it.len()).sum::<u64>();
        let failing = |kind: ErrorKind, needed: u64| {
            home.refill_reserve().unwrap();
            let work = || if RESERVE_BYTES - held() >= needed { Ok(()) } else { Err(kind.into()) };
            let result = home.retry_with_reserve(|| io::Result::at(work(), "write", home.root()));
            (result.is_ok(), RESERVE_BYTES - held())
        };
        assert_eq!(failing(ErrorKind::StorageFull, 0), (true, 0));
        assert_eq!(failing(ErrorKind::StorageFull, PORTION + 1), (true, 2 * PORTION));
        assert_eq!(failing(ErrorKind::StorageFull, u64::MAX), (false, RESERVE_BYTES));
        assert_eq!(failing(ErrorKind::PermissionDenied, 1), (false, 0));
    }
}
