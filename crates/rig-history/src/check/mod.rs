//! The history check, which is check 1 of a restore.

pub(crate) mod checked_file;
pub(crate) mod condition;
pub(crate) mod inspection;
pub(crate) mod report;
