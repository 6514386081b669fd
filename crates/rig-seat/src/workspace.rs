//! Hashes a file or reads a repository's state, so that a restore can tell what has changed since.

use std::fs;
use std::io::ErrorKind;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use rig_host::process;
use rig_model::Env;
use rig_store::{FileState, GitState};

/// A larger file is compared by its size and times alone.
const LARGEST_HASHED: u64 = 64 << 20;
/// How long git may take where nothing else is waiting for it.
pub const GIT_TIMEOUT: Duration = Duration::from_secs(3);

/// `None` if the file cannot be read. It is hashed only if it may differ from `known`.
pub fn hash_file(path: &Path, known: Option<&FileState>) -> Option<FileState> {
    let metadata = match fs::metadata(path) {
        Err(error) if [ErrorKind::NotFound, ErrorKind::NotADirectory].contains(&error.kind()) => {
            return Some(FileState::Absent);
        }
        read => read.ok()?,
    };
    let changed_at = format!("{}.{}", metadata.ctime(), metadata.ctime_nsec());
    let stamp = format!("{}:{}:{changed_at}", metadata.ino(), metadata.len());
    let hash = match known {
        Some(FileState::Present { stamp: known, hash }) if *known == stamp => hash.clone(),
        _ if !metadata.is_file() || metadata.len() > LARGEST_HASHED => stamp.clone(),
        _ => blake3::Hasher::new()
            .update_reader(fs::File::open(path).ok()?)
            .ok()?
            .finalize()
            .to_string(),
    };
    Some(FileState::Present { stamp, hash })
}

/// The top of the working tree that holds `folder`.
pub fn git_root(folder: &Path) -> Option<&Path> {
    folder.ancestors().find(|folder| folder.join(".git").exists())
}

/// A git command for `root` that takes no optional lock and is not redirected by the caller's variables.
pub fn git_command(root: &Path) -> Command {
    let mut git = Command::new("git");
    git.arg("-C").arg(root).args(["-c", "core.fsmonitor=false"]).env("GIT_OPTIONAL_LOCKS", "0");
    for variable in ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR"] {
        git.env_remove(variable);
    }
    git
}

/// `env` is the seat's, which says where git and its config are.
pub fn git_state(root: &Path, env: &Env, timeout: Duration) -> Option<GitState> {
    let mut status = git_command(root);
    status.args(["status", "--porcelain=v2", "--branch", "--no-ahead-behind"]);
    status.envs(
        ["PATH", "HOME", "XDG_CONFIG_HOME"]
            .into_iter()
            .filter_map(|name| Some((name, env.get(name)?))),
    );
    let output = process::run_with_deadline(status, &[], timeout).ok()?;
    if !output.status.success() {
        return None;
    }
    read_git_status(&String::from_utf8_lossy(&output.stdout))
}

fn read_git_status(text: &str) -> Option<GitState> {
    let header =
        |name: &str| text.lines().find_map(|line| line.strip_prefix(name)).map(str::to_owned);
    let dirty: Vec<_> = text.lines().filter(|line| !line.starts_with('#')).collect();
    Some(GitState {
        branch: header("# branch.head ")?,
        head: header("# branch.oid ")?,
        dirty_files: dirty.len(),
        dirty_hash: blake3::hash(dirty.join("\n").as_bytes()).to_string(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_written_again_unchanged_keeps_its_hash() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("file");
        let hash_of = |text: &str| {
            fs::write(&path, text).unwrap();
            let Some(FileState::Present { hash, .. }) = hash_file(&path, None) else {
                panic!("no hash")
            };
            hash
        };
        assert_eq!(hash_file(&path, None), Some(FileState::Absent));
        assert_eq!(hash_of("one"), hash_of("one"));
        assert_ne!(hash_of("one"), hash_of("two"));
    }
}
