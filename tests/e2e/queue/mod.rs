//! The work queue.

mod agents;
mod commands;
