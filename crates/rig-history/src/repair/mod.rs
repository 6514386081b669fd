//! Everything that writes to a runtime's files. No process may have the conversation open.

pub(crate) mod accept;
pub(crate) mod put_back;
pub(crate) mod relocate;
pub(crate) mod rewrite;
pub(crate) mod upgrade;
