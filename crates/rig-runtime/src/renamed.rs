//! Former names, kept until their callers have moved.

#[deprecated(note = "RecordPosition")]
pub type Place = crate::RecordPosition;
#[deprecated(note = "RunningPane")]
pub type Running<'a> = crate::RunningPane<'a>;
