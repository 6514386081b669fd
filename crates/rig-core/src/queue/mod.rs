//! Work items, and the messages that tell of their changes.

pub(crate) mod items;
pub(crate) mod read;
pub(crate) mod restores;
