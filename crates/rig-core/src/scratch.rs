//! Temporary folders.

use std::os::unix::fs::PermissionsExt;

use rig_home::At;

use crate::error::Result;

/// A private folder among the system's temporary ones, which goes when it is dropped.
pub(crate) fn scratch_folder(prefix: &str) -> Result<tempfile::TempDir> {
    let (parent, private) = (std::env::temp_dir(), std::fs::Permissions::from_mode(0o700));
    let made = tempfile::Builder::new().prefix(prefix).permissions(private).tempdir_in(&parent);
    Ok(made.at("write in", &parent)?)
}
