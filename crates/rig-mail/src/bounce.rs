//! Reports a message that will never arrive. Its sender may have stopped waiting long ago.

use rig_model::Address;
use rig_store::mail::{MessageRecord, MessageStatus};
use rig_store::{EventKind, NewEvent, Store};

use crate::{Letter, MailError, Sender, exact, post};

/// Journals the failure, and writes to the sender if that is a seat. Gives that seat, to be woken.
pub fn bounce(
    store: &Store,
    message: &MessageRecord,
    why: &str,
) -> Result<Option<Address>, MailError> {
    let MessageRecord { id, to, sender, preview, .. } = message;
    let way_on = way_on(store, message)?;
    let detail = format!("message {id} from {sender} failed: {why}{way_on}");
    let reason = message.reason.as_deref();
    store.journal(NewEvent::of_seat(EventKind::MessageFailed, to, reason, &detail))?;

    let Some(seat) = store.seat_written(sender)? else { return Ok(None) };
    let text = format!("Your message {id} to {to} failed: {why}{way_on}. It began:\n{preview}");
    // It quotes only what the seat sent, which passed the seat's redactor then.
    match post(store, &seat, Letter::new(&Sender::Rig, &text), &rig_model::Redactor::default()) {
        Err(MailError::NeedsRaw(_)) => Ok(None),
        posted => posted.map(|_| Some(seat.address)),
    }
}

/// Where the whole text is. One that has not `failed` is about to go with its recipient.
fn way_on(store: &Store, message: &MessageRecord) -> Result<String, MailError> {
    let MessageRecord { id, to, .. } = message;
    Ok(match store.message_text(message.number)? {
        _ if message.status == MessageStatus::Failed => {
            format!(". `rig inbox {to} --show {id}` has its text")
        }
        Some(text) if text.as_sent() != message.preview => {
            format!(
                ". Its text is in {}",
                exact::write_file(store.home(), message, &text)?.display()
            )
        }
        _ => String::new(),
    })
}
