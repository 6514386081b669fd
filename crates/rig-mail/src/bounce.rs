//! Reports a message that will never arrive. Its sender may have stopped waiting long ago.

use rig_model::Address;
use rig_store::mail::MessageRecord;
use rig_store::{EventKind, NewEvent, Store};

use crate::{Letter, MailError, Sender, post};

/// Journals the failure, and writes to the sender if that is a seat. Gives that seat, to be woken.
pub fn bounce(
    store: &Store,
    message: &MessageRecord,
    why: &str,
) -> Result<Option<Address>, MailError> {
    let MessageRecord { id, to, sender, preview, .. } = message;
    let detail = format!("message {id} from {sender} failed: {why}");
    let reason = message.reason.as_deref();
    store.journal(NewEvent::of_seat(EventKind::MessageFailed, to, reason, &detail))?;

    let Some(seat) = store.seat_written(sender)? else { return Ok(None) };
    let text = format!("Your message {id} to {to} failed: {why}. It began:\n{preview}");
    match post(store, &seat, Letter::new(&Sender::Rig, &text)) {
        Err(MailError::NeedsRaw(_)) => Ok(None),
        posted => posted.map(|_| Some(seat.address)),
    }
}
