//! The git repository around a folder. A runtime's trust in a folder often covers its repository,
//! and its sandbox must let commits into it.

use std::path::{Component, Path, PathBuf};

use crate::files::real_path;

pub(crate) fn root(folder: &Path) -> Option<&Path> {
    folder.ancestors().find(|folder| folder.join(".git").exists())
}

/// The checkout of which `root` is a linked worktree.
pub(crate) fn main_checkout(root: &Path) -> Option<PathBuf> {
    Some(shared_dir(&git_dir(root)?)?.parent()?.to_owned())
}

/// `.git`, or the folder that it names, as a real path.
fn git_dir(root: &Path) -> Option<PathBuf> {
    let folder = match std::fs::read_to_string(root.join(".git")) {
        Ok(link) => root.join(link.strip_prefix("gitdir:")?.trim()),
        Err(_) => root.join(".git"),
    };
    folder.canonicalize().ok()
}

/// What a linked worktree shares with the others. `commondir` is not asked: a seat may have
/// written it.
fn shared_dir(git_dir: &Path) -> Option<&Path> {
    git_dir.parent().filter(|folder| folder.ends_with("worktrees"))?.parent()
}

/// What a sandbox must allow for a commit.
pub(crate) struct CommitPaths {
    pub(crate) written: Vec<PathBuf>,
    /// What must stay read-only inside those, since it can make git run a program.
    pub(crate) guarded: Vec<PathBuf>,
}

impl CommitPaths {
    pub(crate) fn of(folder: &Path) -> Option<Self> {
        let own = git_dir(root(folder)?)?;
        let head = std::fs::read_to_string(own.join("HEAD")).ok()?;
        let existing = |folder: &Path, names: [&str; 2]| {
            names.map(|name| folder.join(name)).into_iter().filter(|path| path.exists())
        };
        let mut written = vec![own.clone()];
        let mut guarded = vec![own.join("config.worktree")];
        guarded.extend(existing(&own, ["modules", "worktrees"]));
        match shared_dir(&own) {
            // The locks of the index and of `HEAD` are made at the top, so all of it is opened.
            None => guarded.extend(["hooks", "config"].map(|name| own.join(name))),
            Some(shared) => {
                guarded.extend(["commondir", "gitdir"].map(|name| own.join(name)));
                written.push(shared.join("objects"));
                written.extend(existing(shared, ["lfs", "reftable"]));
                for branches in ["refs/heads", "logs/refs/heads"] {
                    written.extend(branch_folder(&shared.join(branches), &head));
                }
            }
        }
        Some(Self { written, guarded })
    }
}

/// The folder in `branches` that holds the branch of `head`, or the nearest that `git gc` has left.
fn branch_folder(branches: &Path, head: &str) -> Option<PathBuf> {
    let branch = Path::new(head.trim().strip_prefix("ref: refs/heads/").unwrap_or_default());
    if !branch.components().all(|part| matches!(part, Component::Normal(_))) {
        return None;
    }
    let folders = branch.parent().unwrap_or(branch).ancestors();
    // A link would lead out of the branches.
    let is_real = |folder: &PathBuf| folder.is_dir() && real_path(folder) == *folder;
    folders.map(|folder| branches.join(folder).components().collect()).find(is_real)
}
