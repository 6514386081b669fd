//! Replaces the running daemon with a newly installed `rig`, in the same process.

use std::os::unix::fs::MetadataExt;
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::time::Duration;

use rig_home::Home;
use rig_host::process::run_with_deadline;

use crate::alerts::AlertSenders;

const TRIAL_TIMEOUT: Duration = Duration::from_secs(10);

pub(crate) struct Upgrader {
    /// The file that `bin/rig` last led to. Each new file is tried only once.
    known_file: Option<(u64, i64)>,
}

impl Upgrader {
    pub(crate) fn new(home: &Home) -> Self {
        Self { known_file: program_file(home) }
    }

    /// Returns only if there is no new binary that runs.
    pub(crate) fn exec_if_replaced(&mut self, home: &Home, senders: &AlertSenders) {
        let file = program_file(home);
        if file.is_none() || file == self.known_file {
            return;
        }
        self.known_file = file;
        // A binary that is half copied, or broken, must not replace one that works.
        let mut trial = Command::new(home.program());
        trial.args(["daemon", "run", "--help"]);
        if !run_with_deadline(trial, &[], TRIAL_TIMEOUT).is_ok_and(|it| it.status.success()) {
            return tracing::warn!("rig was replaced by a program that does not run; carrying on");
        }
        tracing::info!("rig was replaced; becoming the new one");
        let _paused = senders.pause();
        let error = Command::new(home.program()).args(std::env::args_os().skip(1)).exec();
        tracing::warn!("cannot become the new rig: {error}");
    }
}

/// The inode and its time of change.
fn program_file(home: &Home) -> Option<(u64, i64)> {
    home.program().metadata().ok().map(|file| (file.ino(), file.ctime()))
}
