//! Listing the folders in which runtimes keep transcripts.

use std::path::{Path, PathBuf};

/// What is in `folder`, sorted. Both are relative to `config_dir`.
pub(crate) fn children(config_dir: &Path, folder: impl AsRef<Path>) -> Vec<PathBuf> {
    let folder = folder.as_ref();
    let entries = std::fs::read_dir(config_dir.join(folder)).into_iter().flatten().flatten();
    let mut paths: Vec<_> = entries.map(|entry| folder.join(entry.file_name())).collect();
    paths.sort();
    paths
}

/// What is in the folder of each project in `root`.
pub(crate) fn in_projects(config_dir: &Path, root: &str) -> Vec<PathBuf> {
    children(config_dir, root).iter().flat_map(|project| children(config_dir, project)).collect()
}

/// `root` and the folder of each project in it.
pub(crate) fn with_projects(config_dir: &Path, root: &str) -> Vec<PathBuf> {
    let mut folders = children(config_dir, root);
    folders.push(root.into());
    folders
}

/// The stem of a path of the form `root/PROJECT/STEM.jsonl`.
pub(crate) fn stem_in_project<'a>(file: &'a Path, root: &str) -> Option<&'a str> {
    let (_project, name) = file.strip_prefix(root).ok()?.to_str()?.split_once('/')?;
    name.strip_suffix(".jsonl").filter(|stem| !stem.contains('/'))
}
