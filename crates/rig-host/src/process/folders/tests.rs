//! Each way of noticing a change is held to the same behaviour.

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;
use std::time::SystemTime;

use super::per_file::{MOST_FILES, PerFileWatch};
use super::*;
use crate::process::os::{Kqueue, SystemWatch};

/// As when the system's limit on watches has been reached.
struct NoWatch(File);

impl FolderWatch for NoWatch {
    fn new() -> io::Result<Self> {
        File::open("/dev/null").map(Self)
    }

    fn set_folders(&mut self, _: &[PathBuf]) -> io::Result<Coverage> {
        Err(io::ErrorKind::QuotaExceeded.into())
    }

    fn take_changes(&mut self) -> bool {
        false
    }
}

impl AsFd for NoWatch {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.0.as_fd()
    }
}

fn append(file: &Path) {
    File::options().append(true).open(file).unwrap().write_all(b"more").unwrap();
}

fn each_change_is_told_once<W: FolderWatch>(is_polled: bool) {
    let root = tempfile::tempdir().unwrap();
    let folder = root.path().join("a/b");
    let (file, next) = (folder.join("file"), root.path().join("next"));
    let mut folders = Folders::<W>::default();
    folders.set(std::slice::from_ref(&folder));
    let changes: [(&str, &dyn Fn()); 7] = [
        ("a new folder", &|| fs::create_dir_all(&folder).unwrap()),
        ("a new file", &|| fs::write(&file, "one").unwrap()),
        ("an append", &|| append(&file)),
        ("a replaced file", &|| {
            fs::write(&next, "two").and_then(|()| fs::rename(&next, &file)).unwrap();
        }),
        ("an append to its successor", &|| append(&file)),
        ("a new subfolder", &|| fs::create_dir(folder.join("sub")).unwrap()),
        ("a removed folder", &|| fs::remove_dir_all(root.path().join("a")).unwrap()),
    ];
    for (what, change) in changes.iter().chain(&changes) {
        change();
        assert!(folders.take_changes(), "{what} was missed");
        let _ = fs::write(folder.join("sub/unwatched"), "x");
        assert!(!folders.take_changes(), "nothing has changed since {what}");
        assert_eq!(folders.poll_after().is_some(), is_polled);
    }
}

#[test]
fn the_systems_watch_tells_each_change_once() {
    each_change_is_told_once::<SystemWatch>(false);
}

#[test]
fn a_watch_on_each_file_tells_each_change_once() {
    each_change_is_told_once::<PerFileWatch<Kqueue>>(false);
}

#[test]
fn polling_tells_each_change_once() {
    each_change_is_told_once::<NoWatch>(true);
}

#[test]
fn in_a_crowded_folder_an_old_file_is_polled_until_it_is_written() {
    let folder = tempfile::tempdir().unwrap();
    let old = folder.path().join("old");
    File::create(&old).unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();
    for number in 0..MOST_FILES {
        let file = File::create(folder.path().join(number.to_string())).unwrap();
        file.set_modified(SystemTime::UNIX_EPOCH + Duration::from_secs(60)).unwrap();
    }
    let mut folders = Folders::<PerFileWatch<Kqueue>>::default();
    folders.set(&[folder.path().to_owned()]);
    assert_eq!(folders.poll_after(), Some(POLL_BESIDE_WATCH));
    for is_watched in [false, true] {
        append(&old);
        assert_eq!(folders.watch.as_mut().unwrap().take_changes(), is_watched);
        assert!(folders.take_changes() && !folders.take_changes());
    }
}
