//! The fixtures were written by the real runtimes against a stub model, then shortened.
#![allow(clippy::unwrap_used)]

mod damage;
mod desk;
mod joins;
mod lookups;
mod normal_use;
mod properties;
mod rewrites;
mod salvage;
mod vault;
mod witnessed;
