//! Creating, listing and removing folders.

use std::fs;
use std::io::ErrorKind;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

use crate::{At, DiskError};

/// Creates a folder and its parents with mode 0700.
pub fn create_private_dir(path: &Path) -> Result<(), DiskError> {
    fs::DirBuilder::new().recursive(true).mode(0o700).create(path).at("create", path)
}

/// Removes a folder with all in it. One that is already gone is no error.
pub fn remove_tree(path: &Path) -> Result<(), DiskError> {
    match fs::remove_dir_all(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        result => result.at("remove", path),
    }
}

/// Removes a file, or a folder with all in it. One that is already gone is no error.
pub fn remove(path: &Path) -> Result<(), DiskError> {
    match fs::symlink_metadata(path) {
        Ok(found) if found.is_dir() => remove_tree(path),
        found => match found.and_then(|_| fs::remove_file(path)) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
            result => result.at("remove", path),
        },
    }
}

/// What is in a folder, in order of name. A folder that is not there has nothing in it.
pub fn entries(folder: &Path) -> Result<Vec<PathBuf>, DiskError> {
    let mut paths: Vec<_> = match fs::read_dir(folder) {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            Vec::new()
        }
        listed => listed.at("list", folder)?.flatten().map(|entry| entry.path()).collect(),
    };
    paths.sort();
    Ok(paths)
}
