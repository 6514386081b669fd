//! The dashboard and attaching, as a person at a terminal meets them.
