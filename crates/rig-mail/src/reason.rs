//! Why a message has not arrived.

use rig_store::mail::{MessageRecord, MessageStatus};

rig_model::words! {
    pub enum Reason {
        Starting = "starting",
        Busy = "busy",
        Sending = "sending",
        Dialog = "dialog",
        Draft = "draft",
        Unsubmitted = "unsubmitted",
        LoggedOut = "logged_out",
        NotReady = "not_ready",
        Unwritable = "unwritable",
        NeedsAttention = "needs_attention",
        Exited = "exited",
        Stopped = "stopped",
        Rejected = "rejected",
        TooLong = "too_long",
        NotRecorded = "not_recorded",
        Interrupted = "interrupted",
        Missed = "missed",
        RuntimeChanged = "runtime_changed",
    }
}

impl Reason {
    pub fn of(message: &MessageRecord) -> Option<Self> {
        message.reason.as_deref()?.parse().ok()
    }

    /// Whether a message that is held for this goes out with nobody's help.
    pub fn passes_by_itself(self) -> bool {
        matches!(self, Self::Starting | Self::Busy | Self::Sending)
    }

    pub fn meaning(self) -> &'static str {
        match self {
            Self::Starting => "the seat is starting",
            Self::Busy => "the seat is busy",
            Self::Sending => "it is on its way, and not in the transcript yet",
            Self::Dialog => "a dialog in the seat waits for a person",
            Self::Draft => "a person has half typed a prompt in the seat",
            Self::Unsubmitted => {
                "it is in the seat's input box and was not submitted; submit it or clear the box"
            }
            Self::LoggedOut => "the seat's runtime has no login",
            Self::NotReady => {
                "the seat does not show its own conversation, alone and at its prompt"
            }
            Self::Unwritable => "a file that the seat is to read it from cannot be written",
            Self::NeedsAttention => "the seat's launch is not verified",
            Self::Exited => "the seat has exited",
            Self::Stopped => "the seat is stopped",
            Self::Rejected => "the runtime, or a hook of yours, did not accept it",
            Self::TooLong => "it is longer than a prompt of this runtime may be",
            Self::NotRecorded => "the runtime took it, and it never reached the transcript",
            Self::Interrupted => "its sending was cut short, so it may or may not have arrived",
            Self::Missed => "the launch that it was for ended before it could be sent",
            Self::RuntimeChanged => "the seat's runtime has changed to one that cannot take it",
        }
    }
}

/// The message with a new status.
pub(crate) fn marked(
    message: &MessageRecord,
    status: MessageStatus,
    reason: Option<Reason>,
) -> MessageRecord {
    MessageRecord { status, reason: reason.map(|it| it.to_string()), ..message.clone() }
}
