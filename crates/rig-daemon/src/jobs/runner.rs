//! Starts the processes of jobs, at most one for each rig, and notices when they end.

use std::collections::BTreeMap;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use rig_home::Home;
use rig_host::process;
use rig_model::{RigName, SeatId};

use super::job::{Job, JobKind};
use crate::error::Error;

/// Far beyond the timeouts of a job's own steps. It frees a rig whose job hangs on a disk.
const JOB_TIMEOUT: Duration = Duration::from_secs(1800);

#[derive(Default)]
pub(crate) struct JobRunner {
    running: BTreeMap<RigName, RunningJob>,
    last_ended: BTreeMap<RigName, (JobKind, Instant)>,
}

struct RunningJob {
    kind: JobKind,
    child: Child,
    started: Instant,
}

impl JobRunner {
    pub(crate) fn is_busy(&self, rig: &RigName) -> bool {
        self.running.contains_key(rig)
    }

    pub(crate) fn is_idle(&self) -> bool {
        self.running.is_empty()
    }

    pub(crate) fn has_just_ended(&self, rig: &RigName, kind: JobKind, within: Duration) -> bool {
        self.last_ended.get(rig).is_some_and(|(last, at)| *last == kind && at.elapsed() < within)
    }

    pub(crate) fn start(&mut self, home: &Home, job: Job) -> Result<(), Error> {
        let Job { kind, rig, seats } = job;
        // The binary that the link led to may have been removed.
        if !home.program().exists() {
            home.link_program()?;
        }
        let mut command = Command::new(home.program());
        command.args(["daemon", "job", kind.as_str(), rig.as_str()]);
        command.args(seats.iter().map(SeatId::as_str)).stdout(Stdio::null()).stderr(Stdio::null());
        let child = process::spawn_detached(command).map_err(Error::system("start a job"))?;
        self.running.insert(rig, RunningJob { kind, child, started: Instant::now() });
        Ok(())
    }

    /// Kills the jobs that have timed out. Returns those that have ended, and how long each took.
    pub(crate) fn reap(&mut self) -> Vec<(JobKind, Duration)> {
        let mut ended = Vec::new();
        self.running.retain(|rig, RunningJob { kind, child, started }| {
            if started.elapsed() > JOB_TIMEOUT {
                // If this fails, the next call tries again.
                let _ = child.kill();
            }
            let Ok(Some(status)) = child.try_wait() else { return true };
            if !status.success() {
                tracing::warn!("{rig}: the job to {kind} it ended with {status}");
            }
            self.last_ended.insert(rig.clone(), (*kind, Instant::now()));
            ended.push((*kind, started.elapsed()));
            false
        });
        ended
    }
}
