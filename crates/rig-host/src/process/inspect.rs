//! Questions about one process. None of them disturbs it.

use std::fs;
use std::io::{self, ErrorKind};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use rig_model::{Presence, ProcessId};

use super::info::{OpenFile, ProcessEntry};
use super::os;

const MAX_LINEAGE: usize = 256;

/// This process. If the system cannot identify it, an id whose presence is always unknown.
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

pub(super) fn look_up(process: &ProcessId) -> io::Result<Option<ProcessEntry>> {
    if process.boot.is_empty() {
        return Err(io::Error::other("its start was never recorded"));
    }
    if process.boot != os::boot_id()? {
        return Ok(None);
    }
    Ok(os::entry(process.pid)?.filter(|entry| entry.id == *process))
}

/// Fails with [`ErrorKind::NotFound`] if it is gone.
pub fn entry(process: &ProcessId) -> io::Result<ProcessEntry> {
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
pub fn lineage(process: &ProcessId) -> Vec<ProcessEntry> {
    ancestry(process).collect()
}

/// A live process counts as descending from itself.
pub fn descends_from(process: &ProcessId, ancestor: &ProcessId) -> bool {
    ancestry(process).any(|entry| entry.id == *ancestor)
}

fn ancestry(process: &ProcessId) -> impl Iterator<Item = ProcessEntry> {
    let parent_of = |child: &ProcessEntry| {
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
    // The process that took the lock may be gone, while a child that inherited it still holds it.
    Ok(holders_among(os::pids()?))
}

/// Whether the process holds a lock on a different file with the same name as `lock`. That happens
/// when `lock` is in a copy of the home that the process belongs to.
pub fn locks_file_of_same_name(process: &ProcessId, lock: &Path) -> bool {
    let held = open_files_where(process, |path| path.file_name() == lock.file_name());
    let is_another = |held: &OpenFile| !fs::metadata(lock).is_ok_and(|file| held.is(&file));
    held.unwrap_or_default().iter().any(|it| it.is_locked && !it.is_deleted && is_another(it))
}

/// The value of an environment variable that one of this user's processes was started with.
pub fn variable(process: &ProcessId, name: &str) -> Option<String> {
    let variables = read(process, |pid| Ok(os::environment_if_own_user(pid).unwrap_or_default()));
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
        let variables = os::environment_if_own_user(*pid).unwrap_or_default();
        variables
            .split(|byte| *byte == 0)
            .any(|variable| wanted.iter().any(|it| variable == it.as_bytes()))
    };
    let others = os::pids()?.into_iter().filter(|pid| *pid != std::process::id());
    // Checked again once identified, in case the pid was reused in between.
    Ok(others.filter(has_it).filter_map(identify).filter(|found| has_it(&found.pid)).collect())
}
