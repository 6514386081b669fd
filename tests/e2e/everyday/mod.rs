//! The commands of everyday use.
