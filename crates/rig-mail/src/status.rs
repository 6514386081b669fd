//! Changes a message's status in memory.

use rig_model::mail::{MessageStatus, Reason};
use rig_store::mail::MessageRecord;

/// A copy of the message with another status. Stores nothing.
pub fn with_status(
    message: &MessageRecord,
    status: MessageStatus,
    reason: Option<Reason>,
) -> MessageRecord {
    MessageRecord { status, reason, ..message.clone() }
}
