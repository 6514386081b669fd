//! Slow work, each piece in a process of its own. That way it never holds up the main loop, adds
//! nothing to the daemon's memory, and is finished even if the daemon is stopped meanwhile.

mod job;
mod runner;

pub use self::job::{Job, JobKind};
pub(crate) use self::runner::JobRunner;
