//! The layout of `RIG_HOME`, file operations that survive a crash, and the small helpers for disks
//! and threads that every other crate shares.

mod config;
mod crash;
mod disk_error;
mod disk_space;
mod durable;
mod folders;
mod layout;
mod lock;
mod parallel;
mod reserve;
mod seal;

pub use config::ConfigError;
pub use crash::crash_point;
pub use disk_error::{At, DiskError};
pub use disk_space::{SpaceLevel, SpaceLimits, free_space, is_short_of_room};
pub use durable::{
    StagedFile, SyncedFile, copy_and_sync, parent_dir, sync_dir, write_atomic, write_durable,
};
pub use folders::{create_private_dir, entries, remove, remove_tree};
pub use layout::{Home, HomeError};
pub use lock::Lock;
pub use parallel::{cpu_count, in_parallel};
pub use reserve::{RESERVE_BYTES, may_be_disk_full};
pub use seal::{Key, SealError, Sealed};
