//! A seat's own git worktree and branch. Nothing here removes work that is uncommitted or unmerged.

mod branch;
mod git;
mod leftovers;
mod submodules;
mod work;

use std::path::{Path, PathBuf};

use rig_model::{Address, FailureReason};
use rig_seat::git_root;

use self::branch::branch_of;
use self::git::{checkout_of, git, git_dir_of, repository_of};
pub(crate) use self::leftovers::leftover_worktrees;
use self::work::work_in;
use crate::session::Session;

/// The folder that this worktree is a copy of, as in a copy of `RIG_HOME`. Git would take the two
/// for one, so that work in either would move the other's branch.
fn original_of(worktree: &Path) -> Option<PathBuf> {
    let registered = checkout_of(&git_dir_of(worktree).ok()?)?.canonicalize().ok()?;
    (registered != worktree.canonicalize().ok()?).then_some(registered)
}

fn no_repository(cwd: &Path) -> String {
    format!("`worktree: true` needs a git repository, and {} is in none", cwd.display())
}

/// The folder in the seat's worktree that answers to `cwd`, whether or not it exists yet.
pub(crate) fn worktree_cwd(session: &Session, address: &Address, cwd: &Path) -> PathBuf {
    let within =
        git_root(cwd).and_then(|root| cwd.strip_prefix(root).ok()).unwrap_or(Path::new(""));
    session.home.worktree(address).join(within).components().collect()
}

/// Why a worktree that is there cannot serve a seat whose own folder is `cwd`.
pub(crate) fn worktree_fault(
    session: &Session,
    address: &Address,
    cwd: &Path,
) -> Option<(FailureReason, String)> {
    let worktree = session.home.worktree(address);
    if !worktree.join(".git").exists() {
        return git_root(cwd).is_none().then(|| (FailureReason::LaunchError, no_repository(cwd)));
    }
    if let Some(original) = original_of(&worktree) {
        let (copy, original) = (worktree.display(), original.display());
        let detail = format!(
            "its worktree {copy} is a copy of {original}; if this home replaces the original, run `git worktree repair` in the copy"
        );
        return Some((FailureReason::LaunchError, detail));
    }
    let (wanted, shown) = (repository_of(cwd).ok()?, worktree.display());
    let wanted_root = git_root(cwd)?.display();
    let inside = worktree_cwd(session, address, cwd);
    Some(match repository_of(&worktree) {
        Err(why) => (
            FailureReason::LaunchError,
            format!(
                "git cannot use its worktree {shown} ({why}); if the repository has moved, run `git worktree repair` in {wanted_root}"
            ),
        ),
        Ok(found) if found != wanted => (
            FailureReason::LaunchError,
            format!(
                "its worktree {shown} belongs to {}, not to {wanted_root}; make way with `git worktree move` there",
                found.display()
            ),
        ),
        Ok(_) if inside.is_dir() => return None,
        Ok(_) => (
            FailureReason::FolderMissing,
            format!(
                "its folder {} does not exist; commit it, and merge that into the branch {}",
                inside.display(),
                branch_of(&worktree, address)
            ),
        ),
    })
}

/// Makes the worktree if it is not there, and fills its submodules. Returns warnings.
pub(crate) fn ensure_worktree(
    session: &Session,
    address: &Address,
    cwd: &Path,
) -> Result<Vec<String>, String> {
    let worktree = session.home.worktree(address);
    let is_new = !worktree.join(".git").exists();
    if is_new {
        add(&worktree, git_root(cwd).ok_or_else(|| no_repository(cwd))?, address)?;
    }
    // A worktree that cannot serve is reported by the caller's next step, and is not written to.
    let has_submodules = worktree.join(".gitmodules").exists();
    let source =
        git_root(cwd).filter(|_| has_submodules && worktree_fault(session, address, cwd).is_none());
    Ok(source.map(|root| submodules::fill(&worktree, root, is_new)).unwrap_or_default())
}

/// On the seat's branch, if that exists.
fn add(worktree: &Path, root: &Path, address: &Address) -> Result<(), String> {
    git(root, &[&"rev-parse", &"--verify", &"HEAD"]).map_err(|_| {
        format!("`worktree: true` needs a commit to start from, and {} has none", root.display())
    })?;
    let branch = branch_of(root, address);
    let added = if let Some(record) = record_with_submodules(worktree, root) {
        check_out_again(worktree, &record)
    } else if branch::exists(root, &branch) {
        // Git may still list the worktree that was deleted; if it does not, there is nothing to do.
        let _ = git(root, &[&"worktree", &"remove", &worktree]);
        git(root, &[&"worktree", &"add", &worktree, &branch]).map(drop)
    } else {
        git(root, &[&"worktree", &"add", &"-b", &branch, &worktree]).map(drop)
    };
    added.map_err(|why| format!("git could not make its worktree: {why}"))
}

/// Git's record of a worktree that was deleted, if it has the only copy of submodules' commits.
fn record_with_submodules(worktree: &Path, root: &Path) -> Option<PathBuf> {
    let mut records = rig_home::entries(&repository_of(root).ok()?.join("worktrees")).ok()?;
    records.retain(|record| record.join("modules").is_dir());
    if records.is_empty() {
        return None;
    }
    // Only paths that exist can be compared whatever links they lead through.
    rig_home::create_private_dir(worktree).ok()?;
    let real = worktree.canonicalize().ok();
    records.into_iter().find(|it| checkout_of(it).and_then(|it| it.canonicalize().ok()) == real)
}

/// Keeps the record, which `git worktree add` would replace. Overwrites no file.
fn check_out_again(worktree: &Path, record: &Path) -> Result<(), String> {
    git(
        worktree,
        &[&"--git-dir", &record, &"--work-tree=.", &"checkout-index", &"--all", &"--index"],
    )?;
    let link = format!("gitdir: {}\n", record.display());
    rig_home::write_durable(&worktree.join(".git"), link.as_bytes()).map_err(|it| it.to_string())
}

/// Git refuses to remove a worktree that has submodules unless it is forced.
fn force_flag(worktree: &Path) -> &'static str {
    let has_submodules = submodules::paths(worktree).is_ok_and(|paths| !paths.is_empty())
        || git_dir_of(worktree).is_ok_and(|record| record.join("modules").exists());
    if has_submodules { "--force" } else { "--no-force" }
}

/// Removes the seat's worktree and branch, or says why they are kept.
pub(crate) fn release_worktree(session: &Session, address: &Address) -> Result<(), String> {
    let worktree = session.home.worktree(address);
    if !worktree.exists() {
        return Ok(());
    }
    let branch = branch_of(&worktree, address);
    let release = || {
        if let Some(work) = work_in(&worktree, &branch)? {
            return Err(work.to_string());
        }
        let repository = repository_of(&worktree)?;
        git(&repository, &[&"worktree", &"remove", &force_flag(&worktree), &worktree])?;
        Ok(repository)
    };
    // The seat may have renamed or deleted it.
    let has_branch = branch::exists(&worktree, &branch);
    let (seat, shown) = (&address.seat, worktree.display());
    match release() {
        Err(why) if has_branch => {
            Err(format!("{seat}: its worktree {shown} and branch {branch} are kept: {why}"))
        }
        Err(why) => Err(format!("{seat}: its worktree {shown} is kept: {why}")),
        Ok(repository) if has_branch => {
            git(&repository, &[&"branch", &"--delete", &branch]).map(drop).map_err(|why| {
                format!("{seat}: its worktree is removed, and its branch {branch} is kept: {why}")
            })
        }
        Ok(_) => Ok(()),
    }
}
