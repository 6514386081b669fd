//! Decides whether a message has arrived. Only the transcript can prove that.

use rig_history::PromptStatus;
use rig_mail::{Dispatch, MailError, with_status};
use rig_model::mail::{MessageKind, MessageStatus, Reason};
use rig_seat::LaunchFile;
use rig_store::mail::MessageRecord;

use super::message::{failed, unsent_again};
use super::readiness::Readiness;
use super::typist::Typist;

/// Updates a message from the transcript, and from what became of the launch that was given it.
pub(super) fn check_arrival(
    message: &MessageRecord,
    launch: &LaunchFile,
    seat: &Readiness,
    typist: &Typist<'_>,
) -> Result<MessageRecord, MailError> {
    let is_terminal = typist.is_for_terminal();
    let Some(dispatch) = Dispatch::of(message) else {
        let suits_runtime = (message.kind == MessageKind::Raw) == is_terminal;
        return Ok(if suits_runtime {
            message.clone()
        } else {
            failed(message, Reason::RuntimeChanged)
        });
    };
    let is_this_launch = dispatch.launch == launch.record.id;
    // No transcript shows raw text or a slash command.
    if !message.kind.has_envelope() {
        return Ok(if is_this_launch && typist.has_pending() {
            message.clone()
        } else {
            failed(message, Reason::Interrupted)
        });
    }
    let is_file_taken = seat.is_busy && typist.is_prompt_file_taken();
    let current = seat.conversation.as_ref();
    let (delivery, found_at) = dispatch.search(&launch.home, message, current)?;
    Ok(if delivery == PromptStatus::Sent {
        found_at.attach_to(with_status(message, MessageStatus::Delivered, None))
    } else if is_this_launch && (delivery == PromptStatus::Queued || is_file_taken) {
        with_status(message, MessageStatus::Queued, None)
    } else if is_this_launch {
        message.clone()
    } else if current.is_none() && !is_terminal {
        // It may be in the conversation that the seat has yet to show.
        message.clone()
    } else if message.launch.is_some() {
        failed(message, Reason::Missed)
    } else {
        unsent_again(message, None)
    })
}
