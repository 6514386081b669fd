//! The MCP server that every agent seat is given.
//!
//! The server lives as long as its agent, so it only speaks the protocol. Each call is answered by
//! a short process of whichever `rig` is installed by then: nothing is held open in between, and an
//! upgrade strands no seat.

mod call_process;
mod error;
mod server;
mod size_limit;
mod tools;

pub use server::serve;
pub use tools::call;
