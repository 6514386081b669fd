//! Why a receipt or packet could not be written or read.

use std::path::PathBuf;

use rig_home::DiskError;
use rig_model::{Explain, Violation};

#[derive(Debug, thiserror::Error)]
pub enum PacketError {
    #[error("{} exists already", .0.display())]
    Exists(PathBuf),
    #[error("{} was not written, because it would be invalid: {}", path.display(), listed(violations))]
    Refused { path: PathBuf, violations: Vec<Violation> },
    #[error("{} is not valid: {}", path.display(), listed(violations))]
    Invalid { path: PathBuf, violations: Vec<Violation> },
    #[error("{} was written by a newer version of rig", .0.display())]
    Newer(PathBuf),
    #[error(transparent)]
    Disk(#[from] DiskError),
}

fn listed(violations: &[Violation]) -> String {
    violations.iter().map(Violation::to_string).collect::<Vec<_>>().join("; ")
}

impl Explain for PacketError {
    fn code(&self) -> &'static str {
        match self {
            Self::Exists(_) => "target_exists",
            Self::Refused { .. } | Self::Invalid { .. } => "schema_violation",
            Self::Newer(_) => "newer_format",
            Self::Disk(error) => error.code(),
        }
    }

    fn hint(&self) -> String {
        match self {
            Self::Exists(_) => "Nothing is ever overwritten; choose a path that does not exist.",
            Self::Refused { .. } => "Correct those values, then run the command again.",
            Self::Invalid { .. } => "Check the path, or put back an unedited copy.",
            Self::Newer(_) => "Upgrade rig to read it.",
            Self::Disk(error) => return error.hint(),
        }
        .to_owned()
    }
}
