//! The submodules of a worktree. Git leaves them empty, and gives each worktree its own copy of
//! their repositories, which goes when the worktree does.

use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::git::{git, git_dir_of};

/// In a submodule's config: the repository of the user's own checkout of it.
const SOURCE_KEY: &str = "rig.source";

/// The paths of a checkout's own submodules.
pub(super) fn paths(checkout: &Path) -> Result<Vec<PathBuf>, String> {
    let index = git(checkout, &[&"ls-files", &"--stage", &"-z"])?;
    let path = |entry: &str| Some(entry.strip_prefix("160000 ")?.split_once('\t')?.1.into());
    Ok(index.split('\0').filter_map(path).collect())
}

pub(super) fn is_filled(submodule: &Path) -> bool {
    submodule.join(".git").exists()
}

/// Fills each empty submodule from the user's checkout `source`, which needs no network and has
/// the commits that are not pushed. One that is empty there too is fetched, if `may_fetch`.
/// Returns a warning for each that stays empty.
pub(super) fn fill(checkout: &Path, source: &Path, may_fetch: bool) -> Vec<String> {
    let mut warnings = Vec::new();
    for (name, path) in declared(checkout) {
        let (own, users) = (checkout.join(&path), source.join(&path));
        if own.is_dir() && !is_filled(&own) {
            let fetch = || git(checkout, &[&"submodule", &"update", &"--init", &"--", &path]);
            let filled = match (is_filled(&users), may_fetch) {
                (true, _) => copy(checkout, &name, &path, &users),
                (false, true) => fetch().map(drop),
                (false, false) => Ok(()),
            };
            warnings.extend(filled.err().map(|why| {
                let why = why.lines().rfind(|line| line.starts_with("fatal")).unwrap_or(&why);
                format!(
                    "its submodule {path} is not filled ({why}); run `git submodule update --init --recursive` in {}",
                    checkout.display()
                )
            }));
        }
        if is_filled(&own) {
            warnings.extend(fill(&own, &users, may_fetch));
        }
    }
    warnings
}

/// The name and path of each submodule in `.gitmodules`.
fn declared(checkout: &Path) -> Vec<(String, String)> {
    if !checkout.join(".gitmodules").exists() {
        return Vec::new();
    }
    let pattern = r"^submodule\..*\.path$";
    let listed = git(checkout, &[&"config", &"-zf", &".gitmodules", &"--get-regexp", &pattern]);
    let in_index = paths(checkout).unwrap_or_default();
    let read = |entry: &str| {
        let (key, path) = entry.split_once('\n')?;
        let name = key.strip_prefix("submodule.")?.strip_suffix(".path")?;
        in_index.contains(&path.into()).then(|| (name.to_owned(), path.to_owned()))
    };
    listed.unwrap_or_default().split('\0').filter_map(read).collect()
}

/// Changes nothing in the config that the worktree shares with the user's checkout.
fn copy(checkout: &Path, name: &str, path: &str, users: &Path) -> Result<(), String> {
    let source = git_dir_of(users)?;
    let url = format!("submodule.{name}.url={}", source.display());
    let active = format!("submodule.{name}.active=true");
    // Git forbids local paths because a `.gitmodules` could name any. This one is not from there.
    let local = "protocol.file.allow=always";
    git(
        checkout,
        &[
            &"-c",
            &url,
            &"-c",
            &active,
            &"-c",
            &local,
            &"submodule",
            &"update",
            &"--checkout",
            &"--",
            &path,
        ],
    )?;
    let own = checkout.join(path);
    if !is_filled(&own) {
        return Err("git passed it over".to_owned());
    }
    git(&own, &[&"config", &SOURCE_KEY, &source])?;
    match git(users, &[&"config", &"remote.origin.url"]) {
        Ok(origin) => git(&own, &[&"config", &"remote.origin.url", &origin]).map(drop),
        Err(_) => Ok(()),
    }
}

/// The submodules' repositories in a worktree's record, those that are not checked out included.
pub(super) fn repositories(record: &Path) -> Vec<PathBuf> {
    let folders = WalkDir::new(record.join("modules")).into_iter().flatten();
    let is_repository = |it: &PathBuf| it.join("HEAD").is_file() && it.join("objects").is_dir();
    folders.map(walkdir::DirEntry::into_path).filter(is_repository).collect()
}

/// Whether a submodule's repository has a commit or a stash that is neither on a remote nor in
/// the user's own checkout of it. Submodules have no branch as a rule, so the reflog counts.
pub(super) fn has_own_commits(repository: &Path) -> Result<bool, String> {
    // The work tree that it names may be gone.
    let (here, no_tree) = ("--git-dir=.", "--work-tree=.");
    let unpushed = git(
        repository,
        &[&here, &no_tree, &"rev-list", &"--all", &"--reflog", &"--not", &"--remotes"],
    )?;
    let source = git(repository, &[&here, &no_tree, &"config", &SOURCE_KEY]);
    let is_in_source = |commit: &str| {
        let beyond = |source: &String| {
            git(
                Path::new(source),
                &[&here, &no_tree, &"rev-list", &"-1", &commit, &"--not", &"--all", &"--reflog"],
            )
        };
        source.as_ref().is_ok_and(|source| beyond(source).is_ok_and(|it| it.is_empty()))
    };
    Ok(!unpushed.lines().all(is_in_source))
}
