//! Messages between seats: storing them, and proving their delivery.

mod bounce;
mod courier;
mod custody;
mod envelope;
mod error;
mod exact;
mod flight;
mod handover;
mod post;
mod reason;
mod recipient;
mod startup;
mod text;

pub use bounce::bounce;
pub use courier::Courier;
pub use custody::{resend, settle_by_transcripts};
pub use error::MailError;
pub use post::{Letter, Posted, Sender, new_id, post};
pub use reason::Reason;
pub use recipient::Recipient;
pub use startup::post_startup;
pub use text::{MAX_MESSAGE_BYTES, read_text};
