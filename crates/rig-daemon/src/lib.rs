//! Supervision, alerts and metrics.
