//! A scratch world for end-to-end tests and benchmarks.
