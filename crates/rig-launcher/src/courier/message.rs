//! The changes that the courier makes to a message's record. Stores nothing.

use rig_mail::with_status;
use rig_model::mail::{MessageStatus, Reason};
use rig_store::mail::MessageRecord;

pub(super) fn is_unsent(message: &MessageRecord) -> bool {
    message.handover.is_none() && !message.status.is_settled()
}

pub(super) fn held(message: &MessageRecord, reason: Option<Reason>) -> MessageRecord {
    with_status(message, MessageStatus::Held, reason)
}

pub(super) fn failed(message: &MessageRecord, reason: Reason) -> MessageRecord {
    with_status(message, MessageStatus::Failed, Some(reason))
}

pub(super) fn unsent_again(message: &MessageRecord, reason: Option<Reason>) -> MessageRecord {
    MessageRecord { handover: None, ..held(message, reason) }
}
