//! Questions about one process. None of them disturbs it.

use std::fs::{self, Metadata};
use std::io::{self, ErrorKind};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use rig_model::{Presence, ProcessId};

use super::{Entry, os};

const MAX_LINEAGE: usize = 256;

/// A regular file that a process has open.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct OpenFile {
    /// With links resolved. For a deleted file, the path that it had.
    pub path: PathBuf,
    pub is_deleted: bool,
    /// Whether the process holds a `flock` on it.
    pub is_locked: bool,
    pub device: u64,
    pub inode: u64,
}

impl OpenFile {
    pub fn is(&self, file: &Metadata) -> bool {
        (self.device, self.inode) == (file.dev(), file.ino())
    }
}

/// This process. Where the system will not say, an id whose presence is always unknown.
pub fn current() -> ProcessId {
    let pid = std::process::id();
    identify(pid).unwrap_or(ProcessId { boot: String::new(), pid, started: 0 })
}

/// The live process that has this pid now.
pub fn identify(pid: u32) -> Option<ProcessId> {
    Some(os::entry(pid).ok()??.id)
}

pub fn presence(process: &ProcessId) -> Presence {
    match look_up(process) {
        Ok(Some(_)) => Presence::Running,
        Ok(None) => Presence::Gone,
        Err(error) => Presence::Unknown(format!("cannot look at process {}: {error}", process.pid)),
    }
}

pub(super) fn look_up(process: &ProcessId) -> io::Result<Option<Entry>> {
    if process.boot.is_empty() {
        return Err(io::Error::other("its start was never recorded"));
    }
    if process.boot != os::boot_id()? {
        return Ok(None);
    }
    Ok(os::entry(process.pid)?.filter(|entry| entry.id == *process))
}

/// Fails with [`ErrorKind::NotFound`] if it is gone.
pub fn entry(process: &ProcessId) -> io::Result<Entry> {
    let gone = || io::Error::new(ErrorKind::NotFound, format!("process {} is gone", process.pid));
    look_up(process)?.ok_or_else(gone)
}

/// Reads by pid, then makes sure that the answer was about this process.
fn read<T>(process: &ProcessId, by_pid: impl FnOnce(u32) -> io::Result<T>) -> io::Result<T> {
    let answer = by_pid(process.pid);
    entry(process).and(answer)
}

pub fn name(process: &ProcessId) -> io::Result<String> {
    Ok(entry(process)?.name)
}

/// Whether its process group has its terminal.
pub fn is_foreground(process: &ProcessId) -> io::Result<bool> {
    Ok(entry(process)?.is_foreground)
}

pub fn command_line(process: &ProcessId) -> io::Result<Vec<String>> {
    read(process, os::command_line)
}

pub fn executable(process: &ProcessId) -> io::Result<PathBuf> {
    read(process, os::executable)
}

pub fn open_files(process: &ProcessId) -> io::Result<Vec<OpenFile>> {
    open_files_where(process, |_| true)
}

/// Cheaper than filtering afterwards.
pub fn open_files_where(
    process: &ProcessId,
    is_wanted: impl Fn(&Path) -> bool,
) -> io::Result<Vec<OpenFile>> {
    read(process, |pid| os::open_files(pid, is_wanted))
}

pub fn working_directory(process: &ProcessId) -> io::Result<PathBuf> {
    read(process, os::working_directory)
}

pub fn parent(process: &ProcessId) -> Option<ProcessId> {
    ancestry(process).nth(1).map(|entry| entry.id)
}

/// The process, its parent, and so on up. Empty if it is gone.
pub fn lineage(process: &ProcessId) -> Vec<Entry> {
    ancestry(process).collect()
}

/// True of a live process and itself too.
pub fn descends_from(process: &ProcessId, ancestor: &ProcessId) -> bool {
    ancestry(process).any(|entry| entry.id == *ancestor)
}

fn ancestry(process: &ProcessId) -> impl Iterator<Item = Entry> {
    let parent_of = |child: &Entry| {
        os::entry(child.parent_pid).ok()?.filter(|parent| parent.id.started <= child.id.started)
    };
    std::iter::successors(entry(process).ok(), parent_of).take(MAX_LINEAGE)
}

/// Who holds a `flock` on this file. Never takes the lock: a program that starts in that instant
/// would find it busy.
pub fn lock_holders(path: &Path) -> io::Result<Vec<ProcessId>> {
    let file = match fs::metadata(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
        file => file?,
    };
    let holders_among = |pids: Vec<u32>| -> Vec<ProcessId> {
        let holds = |process: &ProcessId| {
            let files = open_files(process).unwrap_or_default();
            files.iter().any(|open| open.is_locked && open.is(&file))
        };
        pids.into_iter().filter_map(identify).filter(holds).collect()
    };
    if let Some(takers) = os::lock_takers(file.ino()) {
        let is_free = takers.is_empty();
        let holders = holders_among(takers);
        if is_free || !holders.is_empty() {
            return Ok(holders);
        }
    }
    // A lock outlives its taker in a child that inherited it.
    Ok(holders_among(os::pids()?))
}

/// Whether the process holds a lock on a file that has the name of `lock` and is another file, as
/// when `lock` is in a copy of the folder that the process works for.
pub fn locks_namesake(process: &ProcessId, lock: &Path) -> bool {
    let held = open_files_where(process, |path| path.file_name() == lock.file_name());
    let is_another = |held: &OpenFile| !fs::metadata(lock).is_ok_and(|file| held.is(&file));
    held.unwrap_or_default().iter().any(|it| it.is_locked && !it.is_deleted && is_another(it))
}

/// The value that a process of this user's was started with.
pub fn variable(process: &ProcessId, name: &str) -> Option<String> {
    let variables = read(process, |pid| Ok(os::own_users_environment(pid).unwrap_or_default()));
    variables.ok()?.split(|byte| *byte == 0).find_map(|variable| {
        Some(str::from_utf8(variable).ok()?.strip_prefix(name)?.strip_prefix('=')?.to_owned())
    })
}

/// This user's processes that were started with `name=value`, other than this one.
pub fn with_variable(name: &str, value: &str) -> io::Result<Vec<ProcessId>> {
    with_variable_among(name, &[value])
}

/// As [`with_variable`], for several values in one pass.
pub fn with_variable_among(name: &str, values: &[&str]) -> io::Result<Vec<ProcessId>> {
    let wanted: Vec<_> = values.iter().map(|value| format!("{name}={value}")).collect();
    let has_it = |pid: &u32| {
        let variables = os::own_users_environment(*pid).unwrap_or_default();
        variables
            .split(|byte| *byte == 0)
            .any(|variable| wanted.iter().any(|it| variable == it.as_bytes()))
    };
    let others = os::pids()?.into_iter().filter(|pid| *pid != std::process::id());
    // Asked again once identified, in case the pid changed hands in between.
    Ok(others.filter(has_it).filter_map(identify).filter(|found| has_it(&found.pid)).collect())
}
