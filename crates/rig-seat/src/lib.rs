//! What runs in and for a pane: the launcher and hook intake.
