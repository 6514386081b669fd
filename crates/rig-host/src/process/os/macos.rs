//! macOS: libproc and sysctl. Untested: it has not been run.
#![allow(unsafe_code, reason = "libproc and sysctl have no safe wrappers")]

use std::ffi::{OsStr, c_char, c_int};
use std::fs::File;
use std::io::{self, ErrorKind};
use std::mem::{size_of, zeroed};
use std::os::fd::OwnedFd;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::ptr::null_mut;
use std::time::{Duration, SystemTime};

use rig_model::ProcessId;
use rustix::io::Errno;
use rustix::process::{self, Pid, Signal};

use super::start_strings::StartStrings;
use super::unix::{as_pid, cached_boot_id};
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

fn text_of(text: &[c_char]) -> String {
    String::from_utf8_lossy(&until_zero(text)).into_owned()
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
        0 => Ok(text_of(&id)),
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
        Err(error) if error.raw_os_error() == Some(libc::EPERM) => {
            return entry_of_another_user(pid);
        }
        Ok(info) if info.pbi_status == libc::SZOMB => return Ok(None),
        info => info?,
    };
    // SAFETY: the struct is that of the flavor.
    let task = unsafe { pid_info::<libc::proc_taskinfo>(pid, libc::PROC_PIDTASKINFO) };
    let started = info.pbi_start_tvsec * 1_000_000 + info.pbi_start_tvusec;
    Ok(Some(ProcessEntry {
        id: ProcessId { boot: boot_id()?.to_owned(), pid, started },
        parent_pid: info.pbi_ppid,
        name: text_of(&info.pbi_comm),
        is_foreground: info.e_tpgid == info.pbi_pgid,
        leads_session: info.pbi_flags & PROC_FLAG_SLEADER != 0,
        is_asleep: task.is_ok_and(|task| task.pti_numrunning == 0),
    }))
}

/// For another user's process, of which only the short description needs no privilege. It may be
/// one of ours that has become `sudo`, so its start is needed to tell it from a reused pid.
fn entry_of_another_user(pid: u32) -> io::Result<Option<ProcessEntry>> {
    const SIZE_OF_KINFO_PROC: usize = 648;
    // SAFETY: the struct is that of the flavor.
    let info = unsafe { pid_info::<libc::proc_bsdshortinfo>(pid, libc::PROC_PIDT_SHORTBSDINFO) };
    let info = match info {
        Err(error) if error.raw_os_error() == Some(libc::ESRCH) => return Ok(None),
        Ok(info) if info.pbsi_status == libc::SZOMB => return Ok(None),
        info => info?,
    };
    let name = [libc::CTL_KERN, libc::KERN_PROC, libc::KERN_PROC_PID, as_pid(pid)?.as_raw_pid()];
    // `kinfo_proc` begins with the start, as a `timeval`. It is empty for a process that has ended.
    let record = sysctl(name, SIZE_OF_KINFO_PROC)?;
    let Some((seconds, rest)) = record.split_first_chunk() else { return Ok(None) };
    let micros = u32::from_ne_bytes(*rest.first_chunk().ok_or(ErrorKind::InvalidData)?);
    let started = u64::from_ne_bytes(*seconds) * 1_000_000 + u64::from(micros);
    Ok(Some(ProcessEntry {
        id: ProcessId { boot: boot_id()?.to_owned(), pid, started },
        parent_pid: info.pbsi_ppid,
        name: text_of(&info.pbsi_comm),
        is_foreground: false,
        leads_session: info.pbsi_flags & PROC_FLAG_SLEADER != 0,
        is_asleep: false,
    }))
}

fn sysctl<const PARTS: usize>(mut name: [c_int; PARTS], room: usize) -> io::Result<Vec<u8>> {
    let (mut bytes, mut length) = (vec![0_u8; room], room);
    let (name, buffer) = (name.as_mut_ptr(), bytes.as_mut_ptr().cast());
    // SAFETY: the name has that many parts, and `length` is the size of the buffer.
    if unsafe { libc::sysctl(name, PARTS as u32, buffer, &mut length, null_mut(), 0) } != 0 {
        return Err(io::Error::last_os_error());
    }
    bytes.truncate(length);
    Ok(bytes)
}

fn start_strings(pid: u32) -> io::Result<StartStrings> {
    const ARG_MAX: usize = 1 << 20;
    let bytes = sysctl([libc::CTL_KERN, libc::KERN_PROCARGS2, as_pid(pid)?.as_raw_pid()], ARG_MAX)?;
    Ok(StartStrings::parse(&bytes).ok_or(ErrorKind::InvalidData)?)
}

pub(crate) fn command_line(pid: u32) -> io::Result<Vec<String>> {
    Ok(start_strings(pid)?.arguments)
}

/// Empty for another user's process.
pub(crate) fn environment_if_own_user(pid: u32) -> io::Result<Vec<u8>> {
    // SAFETY: the struct is that of the flavor.
    let info = unsafe { pid_info::<libc::proc_bsdinfo>(pid, libc::PROC_PIDTBSDINFO) }?;
    if info.pbi_uid != process::geteuid().as_raw() {
        return Ok(Vec::new());
    }
    Ok(start_strings(pid)?.variables)
}

pub(crate) fn executable(pid: u32) -> io::Result<PathBuf> {
    let mut path = [0_u8; libc::PROC_PIDPATHINFO_MAXSIZE as usize];
    let (raw, size) = (as_pid(pid)?.as_raw_pid(), byte_size(&path).unsigned_abs());
    // SAFETY: `size` is the size of the buffer.
    match counted(unsafe { libc::proc_pidpath(raw, path.as_mut_ptr().cast(), size) }) {
        Ok(length) => Ok(OsStr::from_bytes(&path[..length]).into()),
        // It fails once an update has unlinked the file.
        Err(_) => Ok(start_strings(pid)?.program),
    }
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

/// No handle pins a pid here, so only the caller's check an instant before guards against reuse.
pub(crate) fn send(pid: Pid, _handle: Option<OwnedFd>, signal: Signal) -> Result<(), Errno> {
    process::kill_process(pid, signal)
}

/// Whether a launcher inherits the orphans of what it started, and so can end them all.
pub const HAS_SUBREAPER: bool = false;

pub fn start_time(process: &ProcessId) -> Option<SystemTime> {
    SystemTime::UNIX_EPOCH.checked_add(Duration::from_micros(process.started))
}

/// Syncs these files and folders, which are all on one disk.
pub fn sync_files(paths: &[PathBuf]) -> io::Result<()> {
    for path in paths {
        rustix::fs::fsync(File::open(path)?)?;
    }
    // `fsync` only reaches the drive's cache. This flushes all of that, and is slow.
    paths.first().map_or(Ok(()), |path| File::open(path)?.sync_all())
}

/// Its name in the list of mounts, such as `apfs` or `smbfs`.
pub fn file_system_type(path: &Path) -> io::Result<String> {
    Ok(text_of(&rustix::fs::statfs(path)?.f_fstypename))
}
