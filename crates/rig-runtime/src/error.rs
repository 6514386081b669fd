//! Why a seat cannot be launched.

use std::path::PathBuf;

#[derive(Debug, thiserror::Error)]
pub enum LaunchError {
    #[error("`{}` is not on the seat's PATH. {remedy}", program.display())]
    ProgramMissing { program: PathBuf, remedy: String },
    /// The seat would not run as its spec asks, for example with more permissions.
    #[error("{problem}. {remedy}")]
    Refused { problem: String, remedy: String },
}

impl LaunchError {
    pub(crate) fn refused(problem: String, remedy: &str) -> Self {
        Self::Refused { problem, remedy: remedy.to_owned() }
    }
}
