//! Kills whichever process of a lab first reaches a crash point.

use std::fs;
use std::path::PathBuf;

use rig_lab::{Lab, eventually, eventually_some, is_alive};

use crate::support::scripted::lines_of;

/// The folder through which every process of a lab is told where to die.
pub(super) struct CrashTrap {
    folder: PathBuf,
    point: Option<String>,
}

impl CrashTrap {
    pub(super) fn set(lab: &Lab, point: Option<&str>) -> Self {
        let folder = lab.rig_home().with_extension("crash");
        fs::create_dir_all(&folder).unwrap();
        for name in ["passed"].into_iter().chain(point) {
            fs::write(folder.join(name), "").unwrap();
        }
        Self { folder, point: point.map(str::to_owned) }
    }

    pub(super) fn has_killed(&self) -> bool {
        self.point.as_ref().is_some_and(|point| !self.folder.join(point).exists())
    }

    pub(super) fn passed(&self) -> Vec<String> {
        lines_of(&self.folder.join("passed"))
    }

    /// Tells whether a process was killed. It is gone by then.
    pub(super) fn remove(&self) -> bool {
        let has_killed =
            self.point.as_ref().is_some_and(|it| fs::remove_file(self.folder.join(it)).is_err());
        if has_killed {
            let note = self.folder.join("victim");
            let victim =
                eventually_some("a process is killed", || lines_of(&note).pop()?.parse().ok());
            eventually("it is gone", || !is_alive(victim));
            fs::remove_file(note).unwrap();
        }
        has_killed
    }
}
