//! Messages between seats.
