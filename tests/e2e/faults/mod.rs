//! Faults that strike `rig` itself.
