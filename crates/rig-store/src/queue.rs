//! Work items and their history.
