use std::path::PathBuf;

use rig_home::DiskError;
use rig_model::{ConversationId, Explain};

pub(crate) type Result<T, E = HistoryError> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum HistoryError {
    #[error(transparent)]
    Disk(#[from] DiskError),
    #[error("the vault's copy {} is damaged or gone", .0.display())]
    VaultDamaged(PathBuf),
    #[error("{} was written by a newer `rig`", .0.display())]
    VaultNewer(PathBuf),
    #[error("conversation {0} is neither in the runtime's folder nor in the vault")]
    Missing(ConversationId),
    #[error("too little is left of conversation {0} for its runtime to open it")]
    CannotOpen(ConversationId),
    #[error("{} is not a transcript of any runtime that `rig` knows", .0.display())]
    NotATranscript(PathBuf),
    /// From the caller's sink.
    #[error("cannot write the messages: {0}")]
    Output(std::io::Error),
}

impl Explain for HistoryError {
    fn code(&self) -> &'static str {
        match self {
            Self::Disk(error) => error.code(),
            Self::VaultDamaged(_) => "vault_damaged",
            Self::VaultNewer(_) => "vault_newer",
            Self::Missing(_) => "history_missing",
            Self::CannotOpen(_) => "history_damaged",
            Self::NotATranscript(_) => "not_a_transcript",
            Self::Output(_) => "output_failed",
        }
    }

    fn hint(&self) -> String {
        match self {
            Self::Disk(error) => return error.hint(),
            Self::VaultDamaged(_) => {
                "If the runtime's own transcript is intact, the next restore copies it anew; \
                 `rig restore-check` tells."
            }
            Self::VaultNewer(_) => "Upgrade `rig`.",
            Self::Missing(_) | Self::CannotOpen(_) => {
                "Put the transcript back from a backup, or begin again with `rig up --fresh SEAT`."
            }
            Self::NotATranscript(_) => {
                "Name the conversation's JSONL file; `rig ps --nodes --json` gives it as `transcriptPath`."
            }
            Self::Output(_) => "Check where the output goes, then run the command again.",
        }
        .to_owned()
    }
}
