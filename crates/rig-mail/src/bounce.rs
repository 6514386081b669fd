//! Reports a message that will never arrive. Its sender may have stopped waiting long ago.

use rig_model::mail::MessageStatus;
use rig_model::{Address, Redactor};
use rig_store::mail::MessageRecord;
use rig_store::{EventKind, NewEvent, Store};

use crate::error::MailError;
use crate::post::{OutgoingMessage, post};
use crate::sender::Sender;
use crate::text_file;

/// Journals the failure, and writes to the sender if that is an agent. Returns that agent's
/// address, so that the caller can wake its courier.
pub fn bounce(
    store: &Store,
    message: &MessageRecord,
    why: &str,
) -> Result<Option<Address>, MailError> {
    let MessageRecord { id, to, sender, preview, .. } = message;
    let text_hint = where_to_find_text(store, message)?;
    let detail = format!("message {id} from {} failed: {why}{text_hint}", store.spelt(sender)?);
    let reason = message.reason.map(|reason| reason.as_str());
    store.journal(NewEvent::of_seat(EventKind::MessageFailed, to, reason, &detail))?;

    let Some(seat) = store.seat_by_text(sender)? else { return Ok(None) };
    let text = format!("Your message {id} to {to} failed: {why}{text_hint}. It began:\n{preview}");
    // It quotes only what the seat sent, which passed the seat's redactor then.
    match post(store, &seat, OutgoingMessage::new(&Sender::Rig, &text), &Redactor::default()) {
        Ok(_) => Ok(Some(seat.address)),
        Err(MailError::NeedsRaw(_)) => Ok(None),
        Err(error) => Err(error),
    }
}

/// A message that is bounced without having `failed` is about to be deleted with its recipient, so
/// its text is saved to a file, unless the preview has all of it.
fn where_to_find_text(store: &Store, message: &MessageRecord) -> Result<String, MailError> {
    let MessageRecord { id, to, .. } = message;
    if message.status == MessageStatus::Failed {
        return Ok(format!(". `rig inbox {to} --show {id}` has its text"));
    }
    match store.message_text(message.number)? {
        Some(text) if text.as_sent() != message.preview => {
            let file = text_file::write(store.home(), message, &text)?;
            Ok(format!(". Its text is in {}", file.display()))
        }
        _ => Ok(String::new()),
    }
}
