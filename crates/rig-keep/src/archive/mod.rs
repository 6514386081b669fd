//! One file that holds a rig's spec, roster and conversations, to carry it to another machine.

mod container;
mod export;
mod import;
mod manifest;
mod relocate;
mod secrets;

pub use export::{ExportRequest, Exported, export};
pub use import::{ImportRequest, Imported, import};
pub use relocate::Mapping;
