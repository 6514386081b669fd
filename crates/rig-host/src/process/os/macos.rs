//! macOS: libproc, sysctl and kqueue. Untested: it has not been run.
#![allow(unsafe_code, reason = "libproc, sysctl and kevent have no safe wrappers")]

use std::ffi::{OsStr, c_char, c_int};
use std::fs::File;
use std::io::{self, ErrorKind};
use std::mem::{size_of, zeroed};
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::ptr::null_mut;

use rig_model::ProcessId;
use rustix::event::kqueue::{self, Event, EventFilter, EventFlags, ProcessEvents};
use rustix::io::Errno;
use rustix::process::{self, Pid, Signal};

use super::unix::{as_pid, cached_boot_id, split_strings};
use crate::process::info::{OpenFile, ProcessEntry};

// From <sys/proc_info.h> and <sys/fcntl.h>; libc does not declare them.
const PROC_FLAG_SLEADER: u32 = 0x20;
const PROC_PIDFDVNODEPATHINFO: c_int = 2;
/// Set by `flock`. It may stay set after an unlock, for as long as the file is open.
const FWASLOCKED: u32 = 0x4000;

/// `struct vnode_fdinfowithpath`.
#[repr(C)]
struct DescriptorInfo {
    open_flags: u32,
    _status: u32,
    _offset: libc::off_t,
    _type: i32,
    _guard_flags: u32,
    vnode: libc::vnode_info_path,
}

/// Room for entries that appear between asking for a list's size and asking for the list.
const SLACK: usize = 64;

/// libproc gives a count, and 0 or less on failure.
fn counted(result: c_int) -> io::Result<usize> {
    usize::try_from(result).ok().filter(|count| *count > 0).ok_or_else(io::Error::last_os_error)
}

fn byte_size<T: ?Sized>(buffer: &T) -> c_int {
    c_int::try_from(size_of_val(buffer)).unwrap_or(c_int::MAX)
}

fn until_zero<'a>(text: impl IntoIterator<Item = &'a c_char>) -> Vec<u8> {
    text.into_iter().map(|c| *c as u8).take_while(|byte| *byte != 0).collect()
}

/// # Safety
/// `T` must be the plain C struct that `flavor` fills.
unsafe fn pid_info<T>(pid: u32, flavor: c_int) -> io::Result<T> {
    let pid = as_pid(pid)?.as_raw_pid();
    // SAFETY: all zeros is a valid `T`, and the kernel writes no more than its size.
    unsafe {
        let mut info: T = zeroed();
        let size = byte_size(&info);
        counted(libc::proc_pidinfo(pid, flavor, 0, (&raw mut info).cast(), size)).map(|_| info)
    }
}

pub(crate) fn boot_id() -> io::Result<&'static str> {
    cached_boot_id(read_boot_id)
}

fn read_boot_id() -> io::Result<String> {
    let mut id: [c_char; 64] = [0; 64];
    let mut length = id.len();
    let name = c"kern.bootsessionuuid".as_ptr();
    // SAFETY: the name ends in a zero, and `length` is the size of `id`.
    match unsafe { libc::sysctlbyname(name, id.as_mut_ptr().cast(), &mut length, null_mut(), 0) } {
        0 => Ok(String::from_utf8_lossy(&until_zero(&id)).into_owned()),
        _ => Err(io::Error::last_os_error()),
    }
}

pub(crate) fn pids() -> io::Result<Vec<u32>> {
    // SAFETY: with no buffer, it only counts.
    let mut pids = vec![0_u32; counted(unsafe { libc::proc_listallpids(null_mut(), 0) })? + SLACK];
    let size = byte_size(pids.as_slice());
    // SAFETY: `size` is the size of the buffer.
    let count = counted(unsafe { libc::proc_listallpids(pids.as_mut_ptr().cast(), size) })?;
    pids.truncate(count);
    Ok(pids)
}

pub(crate) fn entry(pid: u32) -> io::Result<Option<ProcessEntry>> {
    // SAFETY: the struct is that of the flavor.
    let info = match unsafe { pid_info::<libc::proc_bsdinfo>(pid, libc::PROC_PIDTBSDINFO) } {
        Err(error) if error.raw_os_error() == Some(libc::ESRCH) => return Ok(None),
        Ok(info) if info.pbi_status == libc::SZOMB => return Ok(None),
        info => info?,
    };
    // SAFETY: the struct is that of the flavor.
    let task = unsafe { pid_info::<libc::proc_taskinfo>(pid, libc::PROC_PIDTASKINFO) };
    let started = info.pbi_start_tvsec * 1_000_000 + info.pbi_start_tvusec;
    Ok(Some(ProcessEntry {
        id: ProcessId { boot: boot_id()?.to_owned(), pid, started },
        parent_pid: info.pbi_ppid,
        name: String::from_utf8_lossy(&until_zero(&info.pbi_comm)).into_owned(),
        is_foreground: info.e_tpgid == info.pbi_pgid,
        leads_session: info.pbi_flags & PROC_FLAG_SLEADER != 0,
        is_asleep: task.is_ok_and(|task| task.pti_numrunning == 0),
    }))
}

/// The number of arguments; then the arguments and the environment, each string ended by a zero.
fn start_strings(pid: u32) -> io::Result<(usize, Vec<u8>)> {
    const ARG_MAX: usize = 1 << 20;
    let mut name = [libc::CTL_KERN, libc::KERN_PROCARGS2, as_pid(pid)?.as_raw_pid()];
    let (mut bytes, mut length) = (vec![0_u8; ARG_MAX], ARG_MAX);
    let buffer = bytes.as_mut_ptr().cast();
    // SAFETY: the name has three parts, and `length` is the size of the buffer.
    if unsafe { libc::sysctl(name.as_mut_ptr(), 3, buffer, &mut length, null_mut(), 0) } != 0 {
        return Err(io::Error::last_os_error());
    }
    let (count, rest) = bytes[..length].split_first_chunk().ok_or(ErrorKind::InvalidData)?;
    let after_the_program = rest.iter().skip_while(|byte| **byte != 0);
    let strings = after_the_program.skip_while(|byte| **byte == 0).copied().collect();
    Ok((u32::from_ne_bytes(*count) as usize, strings))
}

pub(crate) fn command_line(pid: u32) -> io::Result<Vec<String>> {
    let (count, strings) = start_strings(pid)?;
    Ok(split_strings(&strings).take(count).collect())
}

/// Empty for another user's process.
pub(crate) fn environment_if_own_user(pid: u32) -> io::Result<Vec<u8>> {
    // SAFETY: the struct is that of the flavor.
    let info = unsafe { pid_info::<libc::proc_bsdinfo>(pid, libc::PROC_PIDTBSDINFO) }?;
    if info.pbi_uid != process::geteuid().as_raw() {
        return Ok(Vec::new());
    }
    let (count, strings) = start_strings(pid)?;
    Ok(strings.splitn(count + 1, |byte| *byte == 0).nth(count).unwrap_or_default().to_vec())
}

pub(crate) fn executable(pid: u32) -> io::Result<PathBuf> {
    let mut path = [0_u8; libc::PROC_PIDPATHINFO_MAXSIZE as usize];
    let (pid, size) = (as_pid(pid)?.as_raw_pid(), byte_size(&path).unsigned_abs());
    // SAFETY: `size` is the size of the buffer.
    let length = counted(unsafe { libc::proc_pidpath(pid, path.as_mut_ptr().cast(), size) })?;
    Ok(OsStr::from_bytes(&path[..length]).into())
}

pub(crate) fn working_directory(pid: u32) -> io::Result<PathBuf> {
    // SAFETY: the struct is that of the flavor.
    let info = unsafe { pid_info::<libc::proc_vnodepathinfo>(pid, libc::PROC_PIDVNODEPATHINFO) }?;
    Ok(path_of(&info.pvi_cdir))
}

fn path_of(vnode: &libc::vnode_info_path) -> PathBuf {
    OsStr::from_bytes(&until_zero(vnode.vip_path.as_flattened())).into()
}

pub(crate) fn open_files(pid: u32, is_wanted: impl Fn(&Path) -> bool) -> io::Result<Vec<OpenFile>> {
    const EACH: usize = size_of::<libc::proc_fdinfo>();
    let pid = as_pid(pid)?.as_raw_pid();
    // SAFETY: with no buffer, it only gives the size.
    let size =
        counted(unsafe { libc::proc_pidinfo(pid, libc::PROC_PIDLISTFDS, 0, null_mut(), 0) })?;
    let mut list = vec![libc::proc_fdinfo { proc_fd: 0, proc_fdtype: 0 }; size / EACH + SLACK];
    let (size, buffer) = (byte_size(list.as_slice()), list.as_mut_ptr().cast());
    // SAFETY: `size` is the size of the buffer.
    let size = counted(unsafe { libc::proc_pidinfo(pid, libc::PROC_PIDLISTFDS, 0, buffer, size) })?;
    let descriptors = list.iter().take(size / EACH);
    let files = descriptors.filter(|it| it.proc_fdtype == libc::PROX_FDTYPE_VNODE.unsigned_abs());
    let files = files.filter_map(|file| open_file(pid, file.proc_fd));
    Ok(files.filter(|file| is_wanted(&file.path)).collect())
}

fn open_file(pid: c_int, descriptor: c_int) -> Option<OpenFile> {
    // SAFETY: all zeros is a valid value, and the kernel writes no more than its size.
    let info = unsafe {
        let mut info: DescriptorInfo = zeroed();
        let (size, buffer) = (byte_size(&info), (&raw mut info).cast());
        counted(libc::proc_pidfdinfo(pid, descriptor, PROC_PIDFDVNODEPATHINFO, buffer, size))
            .ok()?;
        info
    };
    let file = info.vnode.vip_vi.vi_stat;
    (file.vst_mode & libc::S_IFMT == libc::S_IFREG).then(|| OpenFile {
        path: path_of(&info.vnode),
        is_deleted: file.vst_nlink == 0,
        is_locked: info.open_flags & FWASLOCKED != 0,
        device: file.vst_dev.into(),
        inode: file.vst_ino,
    })
}

/// The system keeps no list of locks.
pub(crate) fn lock_takers(_inode: u64) -> Option<Vec<u32>> {
    None
}

/// Becomes readable when the process ends.
pub(crate) fn exit_handle(pid: u32) -> io::Result<OwnedFd> {
    let queue = kqueue::kqueue()?;
    let exit = EventFilter::Proc { pid: as_pid(pid)?, flags: ProcessEvents::EXIT };
    let no_events: &mut [Event] = &mut [];
    // SAFETY: the event names no descriptor that could be closed before the queue is.
    unsafe {
        kqueue::kevent(&queue, &[Event::new(exit, EventFlags::ADD, null_mut())], no_events, None)
    }?;
    Ok(queue)
}

/// No handle pins a pid here, so only the caller's check an instant before guards against reuse.
pub(crate) fn send(pid: Pid, _handle: Option<OwnedFd>, signal: Signal) -> Result<(), Errno> {
    process::kill_process(pid, signal)
}

/// Does nothing: orphans go to launchd, and are found by their environment.
pub fn become_subreaper() -> io::Result<()> {
    Ok(())
}

/// Syncs these files and folders, which are all on one disk.
pub fn sync_files(paths: &[PathBuf]) -> io::Result<()> {
    for path in paths {
        rustix::fs::fsync(File::open(path)?)?;
    }
    // `fsync` only reaches the drive's cache. This flushes all of that, and is slow.
    paths.first().map_or(Ok(()), |path| File::open(path)?.sync_all())
}

/// Never made: kqueue does not report a write to a file in a watched folder, so folders are polled.
pub(crate) enum FolderWatch {}

impl FolderWatch {
    pub(crate) fn new() -> io::Result<Self> {
        Err(ErrorKind::Unsupported.into())
    }

    pub(crate) fn set_folders(&mut self, _folders: &[PathBuf]) -> io::Result<()> {
        match *self {}
    }

    pub(crate) fn take_changes(&mut self) -> bool {
        match *self {}
    }
}

impl AsFd for FolderWatch {
    fn as_fd(&self) -> BorrowedFd<'_> {
        match *self {}
    }
}
