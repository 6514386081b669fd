//! Why an export or an import was refused.

use std::path::PathBuf;

use rig_model::{ConversationId, Explain, RigName};

use crate::error::Cause;

#[derive(Debug, thiserror::Error)]
pub(crate) enum TransferError {
    #[error("{} exists already", .0.display())]
    FileExists(PathBuf),
    #[error("the rig's conversations hold the values of these secrets: {}", .0.join(", "))]
    HoldsSecrets(Vec<String>),
    #[error("{} is not an archive that `rig export` wrote", .0.display())]
    NotAnArchive(PathBuf),
    #[error("the archive is cut or altered: {0}")]
    ArchiveDamaged(String),
    #[error("the archive has a path that leads out of its folder: {0:?}")]
    ArchiveEscapes(String),
    #[error("the archive was written by a newer rig ({0})")]
    ArchiveNewer(String),
    #[error("there is already a rig named {0}")]
    NameTaken(RigName),
    #[error("conversation {0} exists here too, and differs from the archive's")]
    ConversationDiffers(ConversationId),
    #[error("no folder of the archive is in {}", old.display())]
    MappingUnused { old: PathBuf, project: PathBuf },
}

impl Cause for TransferError {}

impl Explain for TransferError {
    fn code(&self) -> &'static str {
        match self {
            Self::FileExists(_) => "file_exists",
            Self::HoldsSecrets(_) => "holds_secrets",
            Self::NotAnArchive(_) | Self::ArchiveDamaged(_) => "archive_damaged",
            Self::ArchiveEscapes(_) => "archive_unsafe",
            Self::ArchiveNewer(_) => "archive_newer",
            Self::NameTaken(_) => "rig_name_taken",
            Self::ConversationDiffers(_) => "conversation_differs",
            Self::MappingUnused { .. } => "invalid_argument",
        }
    }

    fn hint(&self) -> String {
        match self {
            Self::FileExists(_) => "Name another file, or replace this one with `--force`.".into(),
            Self::HoldsSecrets(_) => {
                "Nothing was written. To let them travel, unencrypted, add `--with-secrets`.".into()
            }
            Self::NotAnArchive(_) | Self::ArchiveDamaged(_) => {
                "Nothing was written. Copy the archive again, or make a new one with `rig export`."
                    .into()
            }
            Self::ArchiveEscapes(_) => "Nothing was written. Do not trust this archive.".into(),
            Self::ArchiveNewer(_) => "Upgrade rig. Nothing was written.".into(),
            Self::NameTaken(name) => format!(
                "Import it beside that one with `--name {name}-2`, or give that one up with `rig down {name} --delete`."
            ),
            Self::ConversationDiffers(token) => format!(
                "Nothing was written. To take the archive's, move the runtime's own transcript of it away, and run `rig state forget {token}` if rig keeps it."
            ),
            Self::MappingUnused { project, .. } => {
                format!("The project was in {0}: try `--map {0}=NEW`.", project.display())
            }
        }
    }
}
