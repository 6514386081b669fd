//! Linux: `/proc`.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{self, Read};
use std::os::fd::OwnedFd;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use procfs::process::Stat;
use procfs::{FromRead, LockType};
use rig_model::ProcessId;
use rustix::io::Errno;
use rustix::process::{self, Pid, Signal};

use super::unix::{cached_boot_id, split_strings};
use crate::process::info::{OpenFile, ProcessEntry};

pub(crate) fn boot_id() -> io::Result<&'static str> {
    cached_boot_id(read_boot_id)
}

fn read_boot_id() -> io::Result<String> {
    procfs::sys::kernel::random::boot_id().map(|id| id.trim().to_owned()).map_err(io::Error::other)
}

pub(crate) fn pids() -> io::Result<Vec<u32>> {
    let names = fs::read_dir("/proc")?.flatten();
    Ok(names.filter_map(|entry| entry.file_name().to_str()?.parse().ok()).collect())
}

pub(crate) fn entry(pid: u32) -> io::Result<Option<ProcessEntry>> {
    let boot = boot_id()?;
    // One open and one read: `ps` does this twice for each seat.
    let mut line = [0; 2048];
    let read = File::open(format!("/proc/{pid}/stat")).and_then(|mut file| file.read(&mut line));
    let length = match read {
        Err(error) if matches!(error.raw_os_error(), Some(libc::ENOENT | libc::ESRCH)) => {
            return Ok(None);
        }
        length => length?,
    };
    let stat = Stat::from_read(&line[..length]).map_err(io::Error::other)?;
    // Until its last thread has ended, a zombie still holds its files and locks.
    let is_dead = matches!(stat.state, 'Z' | 'X') && stat.num_threads <= 1;
    if is_dead {
        return Ok(None);
    }
    Ok(Some(ProcessEntry {
        id: ProcessId { boot: boot.to_owned(), pid, started: stat.starttime },
        parent_pid: stat.ppid.unsigned_abs(),
        is_foreground: stat.tpgid > 0 && stat.tpgid == stat.pgrp,
        leads_session: stat.session == stat.pid,
        is_asleep: stat.state == 'S',
        name: stat.comm,
    }))
}

pub(crate) fn command_line(pid: u32) -> io::Result<Vec<String>> {
    Ok(split_strings(&fs::read(format!("/proc/{pid}/cmdline"))?).collect())
}

pub(crate) fn executable(pid: u32) -> io::Result<PathBuf> {
    fs::read_link(format!("/proc/{pid}/exe")).map(without_deleted_mark)
}

fn without_deleted_mark(path: PathBuf) -> PathBuf {
    let bare = path.as_os_str().as_bytes().strip_suffix(b" (deleted)");
    bare.map(|bare| OsStr::from_bytes(bare).into()).unwrap_or(path)
}

/// Empty for another user's process.
pub(crate) fn environment_if_own_user(pid: u32) -> io::Result<Vec<u8>> {
    let mut file = File::open(format!("/proc/{pid}/environ"))?;
    let mut variables = Vec::new();
    if file.metadata()?.uid() == process::geteuid().as_raw() {
        file.read_to_end(&mut variables)?;
    }
    Ok(variables)
}

pub(crate) fn working_directory(pid: u32) -> io::Result<PathBuf> {
    fs::read_link(format!("/proc/{pid}/cwd"))
}

pub(crate) fn open_files(pid: u32, is_wanted: impl Fn(&Path) -> bool) -> io::Result<Vec<OpenFile>> {
    let describe = |descriptor: fs::DirEntry| {
        let path = fs::read_link(descriptor.path()).ok().filter(|path| path.is_absolute())?;
        let unmarked = without_deleted_mark(path.clone());
        if !is_wanted(&unmarked) {
            return None;
        }
        let file = fs::metadata(descriptor.path()).ok().filter(fs::Metadata::is_file)?;
        let info = format!("/proc/{pid}/fdinfo/{}", descriptor.file_name().display());
        let info = fs::read_to_string(info).ok()?;
        let is_deleted = file.nlink() == 0;
        Some(OpenFile {
            path: if is_deleted { unmarked } else { path },
            is_deleted,
            is_locked: info.lines().any(|line| line.starts_with("lock:") && line.contains("FLOCK")),
            device: file.dev(),
            inode: file.ino(),
        })
    };
    Ok(fs::read_dir(format!("/proc/{pid}/fd"))?.flatten().filter_map(describe).collect())
}

/// Who took a `flock` on a file with this inode number, on any disk: btrfs and overlayfs list
/// another device here than `stat` gives. `None` if the system does not say.
pub(crate) fn lock_takers(inode: u64) -> Option<Vec<u32>> {
    let locks = procfs::locks().ok()?.into_iter();
    let locks = locks.filter(|lock| lock.inode == inode && lock.lock_type == LockType::FLock);
    locks.map(|lock| u32::try_from(lock.pid?).ok()).collect()
}

pub(crate) fn send(pid: Pid, handle: Option<OwnedFd>, signal: Signal) -> Result<(), Errno> {
    match handle {
        Some(handle) => process::pidfd_send_signal(handle, signal),
        None => process::kill_process(pid, signal),
    }
}

/// Whether a launcher inherits the orphans of what it started, and so can end them all.
pub const HAS_SUBREAPER: bool = true;

/// Not known: a start is counted in ticks since the boot, and the clock may have been set since.
pub fn start_time(_process: &ProcessId) -> Option<SystemTime> {
    None
}

/// Syncs these files and folders, which are all on one disk.
pub fn sync_files(paths: &[PathBuf]) -> io::Result<()> {
    // `syncfs` also waits for what other programs wrote, so it is faster only for many files.
    const FEW: usize = 32;
    const PER_THREAD: usize = 4;
    if paths.len() > FEW {
        return Ok(rustix::fs::syncfs(File::open(&paths[0])?)?);
    }
    // Syncs that wait at the same time share one flush of the disk.
    let sync = |share: &[PathBuf]| share.iter().try_for_each(|path| File::open(path)?.sync_all());
    rig_home::in_parallel(paths.chunks(PER_THREAD), FEW / PER_THREAD, sync).into_iter().collect()
}

/// Its name in the list of mounts, such as `ext4` or `nfs4`.
pub fn file_system_type(path: &Path) -> io::Result<String> {
    let path = path.canonicalize()?;
    let mounts = procfs::mounts().map_err(io::Error::other)?.into_iter();
    // Of two mounts at one place, the later hides the earlier.
    let above = mounts.filter(|mount| path.starts_with(mount.fs_file.replace("\\040", " ")));
    let mount = above.max_by_key(|mount| mount.fs_file.len());
    Ok(mount.ok_or(io::ErrorKind::NotFound)?.fs_vfstype)
}
