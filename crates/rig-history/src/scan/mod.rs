//! Works out from a conversation's lines what the runtime will load. Does no I/O.

pub(crate) mod calls;
pub(crate) mod chain;
pub(crate) mod scanner;
pub(crate) mod totals;
