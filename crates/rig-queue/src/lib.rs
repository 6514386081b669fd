//! Work items with one owner and a history.
