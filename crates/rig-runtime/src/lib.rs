//! One adapter for each runtime.
