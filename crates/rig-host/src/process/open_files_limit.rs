//! The limit on open files. macOS starts a shell with 256, and tmux needs one for each pane.

use std::sync::OnceLock;

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

/// The most that macOS grants, whatever it gives as the hard limit.
const WANTED: u64 = 10_240;

/// Tells the programs in panes what the limit was before it was raised.
const USUAL_LIMIT_VARIABLE: &str = "RIG_USUAL_OPEN_FILES";
/// Tells later commands what a running tmux server was given.
pub(crate) const RAISED_LIMIT_VARIABLE: &str = "RIG_RAISED_OPEN_FILES";

#[derive(Debug, Clone, Copy)]
pub struct OpenFilesLimit {
    /// As this process was started.
    pub usual: u64,
    pub raised: u64,
}

impl OpenFilesLimit {
    /// For the environment of a tmux server that inherits this limit.
    pub(crate) fn variables(self) -> [(&'static str, String); 2] {
        [(USUAL_LIMIT_VARIABLE, self.usual), (RAISED_LIMIT_VARIABLE, self.raised)]
            .map(|(name, limit)| (name, limit.to_string()))
    }
}

/// Raises the limit of this process, and so of those that it starts, as far as it may.
pub fn raise_open_files_limit() -> OpenFilesLimit {
    static LIMIT: OnceLock<OpenFilesLimit> = OnceLock::new();
    *LIMIT.get_or_init(|| {
        let Rlimit { current, maximum } = getrlimit(Resource::Nofile);
        let current = current.unwrap_or(u64::MAX);
        let wanted = WANTED.min(maximum.unwrap_or(u64::MAX)).max(current);
        let is_raised = setrlimit(Resource::Nofile, Rlimit { current: Some(wanted), maximum });
        OpenFilesLimit {
            usual: inherited().unwrap_or(current),
            raised: if is_raised.is_ok() { wanted } else { current },
        }
    })
}

/// The limit to give a user's program, if this process has inherited a raised one.
pub(super) fn limit_for_programs() -> Option<Rlimit> {
    Some(Rlimit { current: Some(inherited()?), ..getrlimit(Resource::Nofile) })
}

fn inherited() -> Option<u64> {
    std::env::var(USUAL_LIMIT_VARIABLE).ok()?.parse().ok()
}
