//! The adapters, through their public traits, without the real runtimes.

#![expect(clippy::unwrap_used, reason = "helpers of tests fail as the tests do")]

mod bench;
mod claude_code;
mod codex;
mod every_agent;
mod packet_schema;
mod pi;
mod pi_policy;
mod screens;
mod sending;
mod setups;
mod terminal;
