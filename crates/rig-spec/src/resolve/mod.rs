//! From parsed files to a team: follows references, applies the layers and embeds the files.
//!
//! Each step is an `impl Resolver` in a file of its own. `team` and `check_agent` are the two
//! entry points.

mod agent;
mod check_agent;
mod declared;
mod edges;
mod env;
mod find_agent;
mod origin;
mod paths;
mod permissions;
mod policy_file;
mod resolver;
mod resources;
mod seat;
mod seat_content;
mod startup;
mod team;
mod uses;

pub(crate) use resolver::Resolver;
