//! Copies a conversation into the vault as it grows.

pub(crate) mod copier;
pub(crate) mod recorder;
