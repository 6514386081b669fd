//! Reads a runtime's files as lines, without parsing the conversation.

pub(crate) mod extent;
pub(crate) mod lines;
pub(crate) mod live;
pub(crate) mod stamp;
