//! Real processes, and real tmux servers on private sockets.
#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]
#![allow(clippy::disallowed_methods, reason = "no agent runs in these panes")]

mod attach;
mod panes;
mod processes;
mod server;
mod support;
mod waiter;
