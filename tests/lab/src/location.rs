//! Where a lab's folder goes.
//!
//! git, `rig` and the runtimes all search the folders above the one that they run in, and no
//! setting stops all of them. So a lab is made only where such a search finds nothing.

use std::path::{Path, PathBuf};

use tempfile::TempDir;

use crate::runtime::Runtime;

/// Not the user's `TMPDIR`, which can be too long for a socket's path.
pub(crate) const TEMP_FOLDERS: [&str; 2] = ["/tmp", "/var/tmp"];

/// The names of files and folders that would change what happens in the folders below them.
pub fn names_read_from_above() -> impl Iterator<Item = &'static str> {
    let of_runtimes = Runtime::all().flat_map(|runtime| runtime.files.read_from_above);
    [".git", "rig.yaml"].into_iter().chain(of_runtimes.copied())
}

/// Makes a folder in the first of `parents` that has none of those names, in it or above it.
#[track_caller]
pub(crate) fn create_folder(parents: &[impl AsRef<Path>]) -> TempDir {
    let mut in_the_way = Vec::new();
    for parent in parents.iter().filter_map(|parent| parent.as_ref().canonicalize().ok()) {
        match first_stray_file(&parent) {
            Some(file) => in_the_way.push(file),
            None => {
                let folder = tempfile::Builder::new().prefix("rig-lab-").tempdir_in(parent);
                return folder.expect("the temporary folder is writable");
            }
        }
    }
    panic!("there is no place for a lab, since its programs would find one of {in_the_way:?}");
}

fn first_stray_file(parent: &Path) -> Option<PathBuf> {
    let in_folder = |folder: &Path| {
        names_read_from_above().map(|name| folder.join(name)).find(|path| path.exists())
    };
    parent.ancestors().find_map(in_folder)
}
