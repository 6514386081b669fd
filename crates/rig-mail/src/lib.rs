//! Messages between seats: storing them, and proving their delivery.

mod error;
mod post;
mod reason;
mod startup;
mod text;

pub use error::MailError;
pub use post::{Letter, Posted, Sender, new_id, post};
pub use reason::Reason;
pub use startup::post_startup;
pub use text::{MAX_MESSAGE_BYTES, read_text};
