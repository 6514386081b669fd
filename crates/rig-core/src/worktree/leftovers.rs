//! The worktrees that no seat works in any longer, and what a person can do with each.

use std::path::{Path, PathBuf};

use rig_home::{Home, entries};
use rig_model::Address;
use rig_store::Store;

use super::branch::{self, branch_of};
use super::git::repository_of;
use super::work::{Work, work_in};
use super::{force_flag, original_of};
use crate::error::Result;

pub(crate) struct Leftover {
    pub detail: String,
    pub remedy: String,
}

/// Changes nothing.
pub(crate) fn leftover_worktrees(home: &Home, store: &Store) -> Result<Vec<Leftover>> {
    let mut leftovers = Vec::new();
    for rig in entries(&home.worktrees())? {
        let mut folders = if rig.is_dir() { entries(&rig)? } else { Vec::new() };
        folders.sort();
        for address in folders.iter().filter(|it| it.is_dir()).filter_map(|it| address_of(it)) {
            let is_used = match store.seat(&address)? {
                Some(seat) => {
                    store.definition(&seat.definition)?.worktree
                        || seat.launch.is_some_and(|it| it.cwd.starts_with(home.worktree(&address)))
                }
                None => false,
            };
            if !is_used {
                leftovers.push(describe(&home.worktree(&address), &address));
            }
        }
    }
    Ok(leftovers)
}

fn address_of(worktree: &Path) -> Option<Address> {
    let name = |path: &Path| Some(path.file_name()?.to_str()?.to_owned());
    Some(Address {
        rig: name(worktree.parent()?)?.parse().ok()?,
        seat: name(worktree)?.parse().ok()?,
    })
}

fn describe(worktree: &Path, address: &Address) -> Leftover {
    let (state, remedy) = state_and_remedy(worktree, address).unwrap_or_else(|why| {
        let remedy = format!("Copy out what you need, then run `rm -r {}`.", quoted(worktree));
        (format!("git cannot use it ({})", why.lines().next().unwrap_or_default()), remedy)
    });
    Leftover { detail: format!("no seat uses {}; {state}", worktree.display()), remedy }
}

fn state_and_remedy(worktree: &Path, address: &Address) -> Result<(String, String), String> {
    // Git would answer for a repository further up, or for the original.
    if !worktree.join(".git").exists() || original_of(worktree).is_some() {
        return Err("it is not a worktree of its own".to_owned());
    }
    let branch = branch_of(worktree, address);
    let git_in_project = format!("git -C {}", quoted(&project_of(worktree)?));
    let Some(work) = work_in(worktree, &branch)? else {
        let force = force_flag(worktree);
        let mut command = format!("{git_in_project} worktree remove {force} {}", quoted(worktree));
        if branch::exists(worktree, &branch) {
            command += &format!(" && {git_in_project} branch --delete {branch}");
        }
        return Ok(("it holds no work".to_owned(), format!("Remove it with `{command}`.")));
    };
    let step = match &work {
        Work::Files(checkout) => format!(
            "Commit, move or delete what `git -C {} status --ignored` lists",
            quoted(checkout)
        ),
        Work::SubmoduleCommits(repository) => {
            // The work tree that it names may be gone.
            let git = format!("git -C {} --git-dir=. --work-tree=.", quoted(repository));
            format!(
                "Push what you need of what `{git} log --all --reflog --not --remotes` lists. Drop what only the reflog holds, such as amended commits and older stashes, with `{git} reflog expire --expire=now --all`"
            )
        }
        Work::Commits(tip) => format!("Merge them with `{git_in_project} merge {tip}`"),
    };
    Ok((work.to_string(), format!("{step}, then run `rig doctor` again.")))
}

/// The user's own checkout, or the repository if that is bare.
fn project_of(worktree: &Path) -> Result<PathBuf, String> {
    let repository = repository_of(worktree)?;
    Ok(match repository.parent() {
        Some(project) if repository.ends_with(".git") => project.to_owned(),
        _ => repository,
    })
}

fn quoted(path: &Path) -> String {
    let text = path.to_string_lossy();
    shlex::try_quote(&text).map_or_else(|_| text.to_string(), Into::into)
}
