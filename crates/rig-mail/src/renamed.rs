//! Former names, until their callers have moved to the new ones.

#[deprecated(note = "OutgoingMessage")]
pub type Letter<'a> = crate::OutgoingMessage<'a>;
