//! Plans, launches, restores, stops and reconciles rigs.
