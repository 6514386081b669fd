//! Metrics for Prometheus. The main loop updates them, so a scrape asks neither tmux nor the
//! database.

mod registry;
mod server;

pub(crate) use self::registry::Metrics;
pub(crate) use self::server::{listen, serve};
