//! Reading and writing files, with a panic that names the file when it fails.

use std::fs;
use std::path::{Path, PathBuf};

/// The root of the source tree.
pub fn checkout() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

/// Every file below a folder, in order of name.
pub fn files_under(folder: &Path) -> Vec<PathBuf> {
    let entries = walkdir::WalkDir::new(folder).sort_by_file_name().into_iter().flatten();
    entries.filter(|entry| entry.file_type().is_file()).map(walkdir::DirEntry::into_path).collect()
}

#[track_caller]
pub(crate) fn read(path: &Path) -> String {
    match fs::read(path) {
        Ok(bytes) => String::from_utf8_lossy(&bytes).into_owned(),
        Err(error) => panic!("cannot read {}: {error}", path.display()),
    }
}

/// Also creates the file's folders.
#[track_caller]
pub(crate) fn write(path: &Path, contents: impl AsRef<[u8]>) {
    let folder = path.parent().unwrap_or(path);
    if let Err(error) = fs::create_dir_all(folder).and_then(|()| fs::write(path, contents)) {
        panic!("cannot write {}: {error}", path.display());
    }
}

/// Replaces the first `old`, which must be there.
#[track_caller]
pub(crate) fn replace_in(path: &Path, old: &str, new: &str) {
    let text = read(path);
    assert!(text.contains(old), "{} has no {old:?}", path.display());
    write(path, text.replacen(old, new, 1));
}
