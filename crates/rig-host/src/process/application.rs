//! The applications of macOS. `open URL` hands its variables to the browser that launchd starts, so
//! a seat's variables do not make an application the seat's.

use std::path::{Path, PathBuf};

use rig_model::ProcessId;

use super::info::ProcessEntry;
use super::inspect::{executable, lineage};

const LAUNCHD: u32 = 1;

/// Whether the process is an application that launchd started, or descends from one.
pub fn belongs_to_application(process: &ProcessId) -> bool {
    has_application(&lineage(process), |it| executable(it).ok())
}

fn has_application(
    lineage: &[ProcessEntry],
    executable: impl Fn(&ProcessId) -> Option<PathBuf>,
) -> bool {
    let mut of_launchd = lineage.iter().filter(|entry| entry.parent_pid == LAUNCHD);
    of_launchd.any(|entry| executable(&entry.id).is_some_and(|it| is_in_bundle(&it)))
}

/// Python runs from a bundle inside its framework, and its orphans are launchd's children too.
fn is_in_bundle(executable: &Path) -> bool {
    let path = executable.to_string_lossy();
    path.split_once(".app/Contents/MacOS/").is_some_and(|(above, _)| !above.contains(".framework/"))
}

#[cfg(test)]
mod tests {
    use super::super::inspect::{current, entry};
    use super::*;

    /// Each program is the child of the next, and the last is launchd's.
    fn belongs(programs: &[&str]) -> bool {
        let (this, count) = (entry(&current()).unwrap(), programs.len() as u32);
        let process = |pid| ProcessEntry {
            id: ProcessId { pid, ..current() },
            parent_pid: pid - 1,
            ..this.clone()
        };
        let lineage: Vec<_> = (2..count + 2).rev().map(process).collect();
        has_application(&lineage, |it| Some(programs[(count + 1 - it.pid) as usize].into()))
    }

    #[test]
    fn only_an_application_of_launchd_and_its_descendants_belong() {
        let browser = "/Applications/Firefox.app/Contents/MacOS/firefox";
        let python = "/Library/Frameworks/Python.framework/Versions/3.13/Resources/Python.app/Contents/MacOS/Python";
        assert!(belongs(&[browser]));
        assert!(belongs(&["/usr/local/bin/helper", "/bin/sh", browser]));
        assert!(!belongs(&[browser, "/usr/local/bin/node"]));
        assert!(!belongs(&["/usr/local/bin/node"]));
        assert!(!belongs(&[python]));
    }
}
