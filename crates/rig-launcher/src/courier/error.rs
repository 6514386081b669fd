//! Why a round of delivery failed. It is tried again, so no message fails for this.

use rig_host::TmuxError;
use rig_mail::MailError;
use rig_store::StoreError;

#[derive(Debug, thiserror::Error)]
pub(crate) enum CourierError {
    #[error(transparent)]
    Mail(#[from] MailError),
    #[error(transparent)]
    Tmux(#[from] TmuxError),
}

impl CourierError {
    pub(crate) fn is_database_newer(&self) -> bool {
        matches!(self, Self::Mail(MailError::Store(StoreError::Newer { .. })))
    }
}

impl From<StoreError> for CourierError {
    fn from(error: StoreError) -> Self {
        Self::Mail(error.into())
    }
}
