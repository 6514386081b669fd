//! Finds what would be lost with a worktree.

use std::fmt;
use std::path::{Path, PathBuf};

use super::git::{git, git_dir_of, repository_of};
use super::submodules;

/// Something that exists in a worktree alone.
pub(super) enum Work {
    /// In this checkout: the worktree, or a submodule of it.
    Files(PathBuf),
    /// In the submodule that has this repository.
    SubmoduleCommits(PathBuf),
    /// Up to this branch or commit.
    Commits(String),
}

impl fmt::Display for Work {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Files(_) => "it holds files that are not committed",
            Self::SubmoduleCommits(_) => "a submodule of it holds commits that are not pushed",
            Self::Commits(_) => "it holds commits that are not merged",
        })
    }
}

/// The first that is found, in the order in which a person would save them.
pub(super) fn work_in(worktree: &Path, branch: &str) -> Result<Option<Work>, String> {
    let mut repositories = submodules::repositories(&git_dir_of(worktree)?);
    if let Some(checkout) = with_loose_files(worktree, &mut repositories)? {
        return Ok(Some(Work::Files(checkout)));
    }
    for repository in repositories {
        if submodules::has_own_commits(&repository)? {
            return Ok(Some(Work::SubmoduleCommits(repository)));
        }
    }
    let (repository, head) = (repository_of(worktree)?, git(worktree, &[&"rev-parse", &"HEAD"])?);
    let exists = |tip: &&str| git(&repository, &[&"rev-parse", &"--verify", tip]).is_ok();
    let is_merged =
        |tip: &&str| git(&repository, &[&"merge-base", &"--is-ancestor", tip, &"HEAD"]).is_ok();
    let unmerged = [branch, &head].into_iter().filter(exists).find(|tip| !is_merged(tip));
    Ok(unmerged.map(|tip| Work::Commits(tip.to_owned())))
}

/// Adds the repository of each submodule that it passes to `repositories`.
fn with_loose_files(
    checkout: &Path,
    repositories: &mut Vec<PathBuf>,
) -> Result<Option<PathBuf>, String> {
    for path in submodules::paths(checkout)? {
        let submodule = checkout.join(path);
        if submodules::is_filled(&submodule) {
            let repository = git_dir_of(&submodule)?;
            if !repositories.contains(&repository) {
                repositories.push(repository);
            }
            if let Some(found) = with_loose_files(&submodule, repositories)? {
                return Ok(Some(found));
            }
        } else if submodule.read_dir().is_ok_and(|mut files| files.next().is_some()) {
            // Git sees nothing in a submodule that is not filled.
            return Ok(Some(submodule));
        }
    }
    // Ignored files count: they may be the only copy of something.
    let status = git(
        checkout,
        &[
            &"status",
            &"--porcelain",
            &"--ignored",
            &"--untracked-files=normal",
            &"--ignore-submodules=none",
        ],
    )?;
    Ok((!status.is_empty()).then(|| checkout.to_owned()))
}
