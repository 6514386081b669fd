//! Why a seat's conversation could not be recorded.

use rig_history::HistoryError;
use rig_home::DiskError;
use rig_model::{ConversationId, Explain};
use rig_store::StoreError;

#[derive(Debug, thiserror::Error)]
pub enum SeatError {
    #[error("another process is still writing the vault of conversation {0}")]
    VaultBusy(ConversationId),
    #[error(transparent)]
    History(#[from] HistoryError),
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error(transparent)]
    Disk(#[from] DiskError),
}

impl SeatError {
    fn cause(&self) -> Option<&dyn Explain> {
        match self {
            Self::VaultBusy(_) => None,
            Self::History(error) => Some(error),
            Self::Store(error) => Some(error),
            Self::Disk(error) => Some(error),
        }
    }
}

impl Explain for SeatError {
    fn code(&self) -> &'static str {
        self.cause().map_or("vault_busy", Explain::code)
    }

    fn hint(&self) -> String {
        self.cause().map_or_else(|| "Run the command again in a moment.".to_owned(), Explain::hint)
    }
}
