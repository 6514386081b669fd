//! How much room a disk has, and how much is enough.

use std::io;
use std::path::Path;

const MIB: u64 = 1 << 20;

/// The bytes that this user may still write to the disk that holds `path`.
pub fn free_space(path: &Path) -> io::Result<u64> {
    let disk = rustix::fs::statvfs(path)?;
    Ok(disk.f_bavail.saturating_mul(disk.f_frsize))
}

/// Whether a write below `path`, which need not exist yet, may fail for lack of blocks or inodes.
/// The limits are above zero because a file system can refuse a write while some blocks are free.
pub fn is_short_of_room(path: &Path) -> bool {
    const FEW_INODES: u64 = 16;
    let Some(disk) = path.ancestors().find_map(|folder| rustix::fs::statvfs(folder).ok()) else {
        return false;
    };
    // A file system with no limit on inodes reports a total of zero.
    let lacks_inodes = disk.f_files > 0 && disk.f_favail < FEW_INODES;
    disk.f_bavail.saturating_mul(disk.f_frsize) < MIB || lacks_inodes
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum SpaceLevel {
    Enough,
    Low,
    TooLow,
}

/// The amounts of free space below which a check warns, and fails.
#[derive(Debug, Clone, Copy)]
pub struct SpaceLimits {
    low: u64,
    too_low: u64,
}

impl SpaceLimits {
    /// `rig restore-check` asks only whether one restore fits.
    pub const RESTORE: Self = Self { low: 256 * MIB, too_low: 4 * MIB };
    /// `rig doctor` asks whether a team can go on working.
    pub const DOCTOR: Self = Self { low: 1024 * MIB, too_low: 100 * MIB };
    /// The daemon's health check passes or fails, and has no warning.
    pub const DAEMON: Self = Self { low: 200_000_000, too_low: 200_000_000 };

    pub fn level(self, free_bytes: u64) -> SpaceLevel {
        if free_bytes < self.too_low {
            SpaceLevel::TooLow
        } else if free_bytes < self.low {
            SpaceLevel::Low
        } else {
            SpaceLevel::Enough
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_limit_is_the_least_amount_that_passes_it() {
        let free = [4 * MIB - 1, 4 * MIB, 256 * MIB - 1, 256 * MIB];
        assert_eq!(
            free.map(|free| SpaceLimits::RESTORE.level(free)),
            [SpaceLevel::TooLow, SpaceLevel::Low, SpaceLevel::Low, SpaceLevel::Enough]
        );
    }

    #[test]
    fn a_disk_in_use_has_free_space() {
        assert!(free_space(&std::env::temp_dir()).unwrap() > 0);
    }
}
