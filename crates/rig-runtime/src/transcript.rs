//! A runtime's transcript format.

pub trait Transcripts: Sync {}
