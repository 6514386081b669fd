//! The git repository around a folder. A runtime's trust in a folder often covers its repository.

use std::path::{Path, PathBuf};

pub(crate) fn root(folder: &Path) -> Option<&Path> {
    folder.ancestors().find(|folder| folder.join(".git").exists())
}

/// The checkout of which `root` is a linked worktree.
pub(crate) fn main_checkout(root: &Path) -> Option<PathBuf> {
    let link = std::fs::read_to_string(root.join(".git")).ok()?;
    let private = root.join(link.strip_prefix("gitdir:")?.trim()).canonicalize().ok()?;
    let worktrees = private.parent().filter(|folder| folder.ends_with("worktrees"))?;
    Some(worktrees.parent()?.parent()?.to_owned())
}
