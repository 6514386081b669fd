//! What comes back after a stop or a crash.
