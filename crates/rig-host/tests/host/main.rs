//! Real processes, and real tmux servers on private sockets.
#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

mod attach;
mod panes;
mod processes;
mod server;
mod support;
mod waiter;
