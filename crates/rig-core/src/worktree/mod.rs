//! A seat's own git worktree and branch. Nothing here removes work that is uncommitted or unmerged.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::time::Duration;

use rig_host::process::run_with_deadline;
use rig_model::{Address, FailureReason};
use rig_seat::git_root;

use crate::error::Result;
use crate::session::Session;

/// Checking out a large repository takes a while.
const GIT_DEADLINE: Duration = Duration::from_secs(300);

/// Gives what git printed, or else why it failed.
fn git(folder: &Path, arguments: &[&dyn AsRef<OsStr>]) -> Result<String, String> {
    let mut command = rig_seat::git_command(folder);
    command.args(arguments);
    let output = run_with_deadline(command, &[], GIT_DEADLINE)
        .map_err(|error| format!("cannot run git: {error}"))?;
    let text = |bytes| String::from_utf8_lossy(bytes).trim().to_owned();
    if output.status.success() { Ok(text(&output.stdout)) } else { Err(text(&output.stderr)) }
}

/// The `.git` folder that all its worktrees share.
fn repository_of(folder: &Path) -> Result<PathBuf, String> {
    let found = folder.join(git(folder, &[&"rev-parse", &"--git-common-dir"])?);
    found.canonicalize().map_err(|error| error.to_string())
}

/// The folder that this worktree is a copy of, as in a copy of `RIG_HOME`. Git would take the two
/// for one, so that work in either would move the other's branch.
fn original_of(worktree: &Path) -> Option<PathBuf> {
    let record = worktree.join(git(worktree, &[&"rev-parse", &"--git-dir"]).ok()?);
    let link = record.join(std::fs::read_to_string(record.join("gitdir")).ok()?.trim_end());
    let registered = link.canonicalize().ok()?.parent()?.to_owned();
    (registered != worktree.canonicalize().ok()?).then_some(registered)
}

fn no_repository(cwd: &Path) -> String {
    format!("`worktree: true` needs a git repository, and {} is in none", cwd.display())
}

fn branch_of(address: &Address) -> String {
    // A rig's name may hold `..` or end in `.lock`, and a branch's may not.
    format!(
        "rig/{}/{}-{}",
        address.rig.as_str().replace('.', ","),
        address.seat.pod(),
        address.seat.member()
    )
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
                branch_of(address)
            ),
        ),
    })
}

/// Makes the worktree if it is not there, on the seat's branch if that is.
pub(crate) fn ensure_worktree(
    session: &Session,
    address: &Address,
    cwd: &Path,
) -> Result<(), String> {
    let (worktree, branch) = (session.home.worktree(address), branch_of(address));
    if worktree.join(".git").exists() {
        return Ok(());
    }
    let root = git_root(cwd).ok_or_else(|| no_repository(cwd))?;
    git(root, &[&"rev-parse", &"--verify", &"HEAD"]).map_err(|_| {
        format!("`worktree: true` needs a commit to start from, and {} has none", root.display())
    })?;
    let added = if git(root, &[&"rev-parse", &"--verify", &format!("refs/heads/{branch}")]).is_ok()
    {
        // Git may still list the worktree that was deleted; if it does not, there is nothing to do.
        let _ = git(root, &[&"worktree", &"remove", &worktree]);
        git(root, &[&"worktree", &"add", &worktree, &branch])
    } else {
        git(root, &[&"worktree", &"add", &"-b", &branch, &worktree])
    };
    added.map(drop).map_err(|why| format!("git could not make its worktree: {why}"))
}

/// Removes the seat's worktree and branch, or says why they are kept.
pub(crate) fn release_worktree(session: &Session, address: &Address) -> Result<(), String> {
    let (worktree, branch) = (session.home.worktree(address), branch_of(address));
    if !worktree.exists() {
        return Ok(());
    }
    let release = || {
        // Ignored files count: they may be the only copy of something.
        if !git(&worktree, &[&"status", &"--porcelain", &"--ignored", &"--untracked-files=normal"])?
            .is_empty()
        {
            return Err("it holds files that are not committed".to_owned());
        }
        let (repository, head) =
            (&repository_of(&worktree)?, git(&worktree, &[&"rev-parse", &"HEAD"])?);
        for work in [&head, &branch] {
            git(repository, &[&"merge-base", &"--is-ancestor", work, &"HEAD"])
                .map_err(|_| "it holds commits that are not merged".to_owned())?;
        }
        git(repository, &[&"worktree", &"remove", &worktree])?;
        git(repository, &[&"branch", &"--delete", &branch]).map(drop)
    };
    release().map_err(|why| {
        format!(
            "{}: its worktree {} and branch {branch} are kept: {why}",
            address.seat,
            worktree.display()
        )
    })
}
