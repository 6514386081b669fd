//! Runs git.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::time::Duration;

use rig_host::process::run_with_deadline;

/// Checking out a large repository takes a while.
const GIT_DEADLINE: Duration = Duration::from_secs(300);

/// Gives what git printed, or else why it failed.
pub(super) fn git(folder: &Path, arguments: &[&dyn AsRef<OsStr>]) -> Result<String, String> {
    let mut command = rig_seat::git_command(folder);
    command.args(arguments).env("GIT_TERMINAL_PROMPT", "0");
    let output = run_with_deadline(command, &[], GIT_DEADLINE)
        .map_err(|error| format!("cannot run git: {error}"))?;
    let text = |bytes| String::from_utf8_lossy(bytes).trim().to_owned();
    if output.status.success() { Ok(text(&output.stdout)) } else { Err(text(&output.stderr)) }
}

/// The `.git` folder that all its worktrees share.
pub(super) fn repository_of(folder: &Path) -> Result<PathBuf, String> {
    let found = folder.join(git(folder, &[&"rev-parse", &"--git-common-dir"])?);
    found.canonicalize().map_err(|error| error.to_string())
}

/// The folder in which git keeps this checkout's own `HEAD`, index and submodules.
pub(super) fn git_dir_of(folder: &Path) -> Result<PathBuf, String> {
    git(folder, &[&"rev-parse", &"--absolute-git-dir"]).map(PathBuf::from)
}

/// The checkout that a worktree's record in the repository belongs to.
pub(super) fn checkout_of(record: &Path) -> Option<PathBuf> {
    let link = record.join(std::fs::read_to_string(record.join("gitdir")).ok()?.trim_end());
    Some(link.parent()?.to_owned())
}
