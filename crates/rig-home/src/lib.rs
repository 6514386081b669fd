//! The layout of `RIG_HOME`, and file operations that survive a crash.

mod config;
mod crash;
mod durable;
mod layout;
mod lock;
mod reserve;
mod seal;

pub use config::ConfigError;
pub use crash::crash_point;
pub use durable::{
    At, DiskError, create_private_dir, entries, remove, remove_tree, sync_dir, write_atomic,
    write_durable,
};
pub use layout::{Home, HomeError};
pub use lock::Lock;
pub use reserve::{RESERVE_BYTES, may_lack_room};
pub use seal::{Key, SealError, Sealed};
