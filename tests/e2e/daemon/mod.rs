//! The daemon: supervision, alerts, metrics and the service.

mod alerts;
mod lifecycle;
mod metrics;
mod supervision;
