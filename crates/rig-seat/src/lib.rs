//! What runs in and for a pane: the launcher, which is also the recorder, and hook intake.

mod archive;
mod copied;
mod error;
mod follower;
mod hook;
mod launcher;
mod marks;
mod observer;
mod run_dir;
mod turn_log;
mod unsaved;
mod witness;

pub use archive::{amend, conversation, occupy, record};
pub use error::SeatError;
pub use hook::{RUN_DIR_VARIABLE, take_hook};
pub use launcher::{launcher_argv, run_launcher};
pub use marks::{GIT_PATIENCE, file_mark, git, git_root, git_state};
pub use observer::state_of;
pub use run_dir::{Ending, LaunchFile, LiveStatus, RunDir};
pub use unsaved::Unsaved;

/// Set in every seat to its launch id, so that a launch's orphans can be told from strangers.
pub const LAUNCH_VARIABLE: &str = "RIG_LAUNCH";
