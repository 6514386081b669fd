//! Turns observations of a launched pane into checks.
