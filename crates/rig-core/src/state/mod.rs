//! What is stored under `RIG_HOME`: its size, its soundness, and making or removing parts of it.

pub(crate) mod check;
pub(crate) mod forget;
pub(crate) mod rebuild;
mod recover;
pub(crate) mod usage;

use std::path::Path;
use std::str::FromStr;

use crate::error::Result;

/// The entries of a folder whose names are rig names, seat ids or tokens.
fn names_in<T: FromStr>(folder: &Path) -> Result<Vec<T>> {
    let paths = rig_home::entries(folder)?.into_iter();
    Ok(paths.filter_map(|path| path.file_name()?.to_str()?.parse().ok()).collect())
}
