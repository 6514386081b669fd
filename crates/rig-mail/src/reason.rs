//! Why a message has not arrived.

pub use rig_model::mail::Reason;
use rig_store::mail::{MessageRecord, MessageStatus};

/// The message with a new status.
pub(crate) fn marked(
    message: &MessageRecord,
    status: MessageStatus,
    reason: Option<Reason>,
) -> MessageRecord {
    MessageRecord { status, reason: reason.map(|it| it.to_string()), ..message.clone() }
}
