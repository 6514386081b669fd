//! The daemon's log: a few files of a bounded size.

use std::fs::File;
use std::io::Write;
use std::os::unix::fs::OpenOptionsExt;
use std::path::PathBuf;
use std::sync::Mutex;
use std::{fs, io};

use rig_home::{Home, create_private_dir};
use rig_model::{Event, printable};
use tracing_subscriber::fmt::writer::MakeWriterExt;

const MAX_FILE_BYTES: u64 = 10_000_000;
const OLDER_FILES: u32 = 3;

pub(crate) fn path(home: &Home) -> PathBuf {
    home.logs().join("daemon.log")
}

/// Logs to the file and to stderr, unless `--verbose` has already sent the log to stderr alone.
pub(crate) fn start(home: &Home) {
    // A daemon that cannot log still supervises.
    let _ = create_private_dir(&home.logs());
    let file = Mutex::new(RotatingFile { path: path(home), max_bytes: MAX_FILE_BYTES });
    let format = tracing_subscriber::fmt().with_target(false).log_internal_errors(false);
    let _ = format.with_writer(file.and(io::stderr)).try_init();
}

pub(crate) fn event(event: &Event) {
    let words = [event.subject(), Some(event.kind.clone()), event.reason.clone()];
    let head = words.into_iter().flatten().collect::<Vec<_>>().join(" ");
    tracing::info!("{head}: {}", printable(&event.detail).replace('\n', " "));
}

/// Written here because the file must have mode 0600, and is opened anew for each line so that it
/// may be moved or removed at any time. The usual rotation crates keep their file open.
struct RotatingFile {
    path: PathBuf,
    max_bytes: u64,
}

impl RotatingFile {
    /// Age 0 is the current file.
    fn path_of_age(&self, age: u32) -> PathBuf {
        if age == 0 { self.path.clone() } else { self.path.with_added_extension(age.to_string()) }
    }
}

impl Write for RotatingFile {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        if self.path.metadata().is_ok_and(|file| file.len() + line.len() as u64 > self.max_bytes) {
            for age in (0..OLDER_FILES).rev().filter(|age| self.path_of_age(*age).exists()) {
                fs::rename(self.path_of_age(age), self.path_of_age(age + 1))?;
            }
        }
        File::options().create(true).append(true).mode(0o600).open(&self.path)?.write(line)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_newest_lines_are_kept() {
        let folder = tempfile::tempdir().unwrap();
        let mut log = RotatingFile { path: folder.path().join("daemon.log"), max_bytes: 7 };
        (10..99).for_each(|number| log.write_all(format!("{number}\n").as_bytes()).unwrap());
        let kept = [3, 2, 1, 0].map(|age| fs::read_to_string(log.path_of_age(age)).unwrap());
        assert_eq!(kept, ["92\n93\n", "94\n95\n", "96\n97\n", "98\n"]);
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), kept.len());
    }
}
