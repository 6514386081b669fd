//! Specs of real teams, and changes to a running one.
