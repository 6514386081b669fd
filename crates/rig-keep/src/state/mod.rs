//! What is stored under `RIG_HOME`: its size, its soundness, and making or removing parts of it.

mod check;
mod forget;
mod rebuild;
mod recover;
mod usage;

use std::path::Path;
use std::str::FromStr;

pub use check::{Finding, StateCheck, check_state};
pub use forget::{Forgotten, forget};
pub use rebuild::{Rebuilt, rebuild};
pub use recover::Recovery;
pub use usage::{Class, Collected, Part, Usage, byte_size, collect_garbage, usage};

use crate::Result;

/// The entries of a folder whose names are rig names, seat ids or tokens.
fn names_in<T: FromStr>(folder: &Path) -> Result<Vec<T>> {
    let paths = rig_home::entries(folder)?.into_iter();
    Ok(paths.filter_map(|path| path.file_name()?.to_str()?.parse().ok()).collect())
}
