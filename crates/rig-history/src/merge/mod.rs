//! Combines the files on disk with the vault's copy, and compares the two.

pub(crate) mod compare;
pub(crate) mod join;
pub(crate) mod view;
