//! The daemon: supervision, alerts, metrics and the service.

mod alerts;
mod lifecycle;
mod metrics;
// These use addresses of loopback that only Linux has, and the scripted agent.
#[cfg(target_os = "linux")]
mod network;
#[cfg(target_os = "linux")]
mod offline;
mod supervision;
