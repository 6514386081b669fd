//! One file that holds a rig's spec, roster and conversations, to carry it to another machine.

mod container;
mod error;
pub(crate) mod export;
pub(crate) mod import;
mod manifest;
mod mapping;
pub(crate) mod moves;
mod relocate;
mod secrets;
