//! Slow work, each piece in a process of its own: it stalls nothing, leaves the daemon no larger,
//! and is finished even if the daemon is stopped meanwhile.

use std::collections::BTreeMap;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use rig_core::DaemonCore;
use rig_home::Home;
use rig_host::process;
use rig_model::{Address, Explain, RigName, SeatId};
use rig_store::EventKind;

use crate::alerts::{Concern, Subject, Trouble};
use crate::error::Error;

/// Far beyond the deadlines of a job's own steps. It frees a rig whose job hangs on a disk.
const LONGEST_JOB: Duration = Duration::from_secs(1800);

rig_model::words! {
    pub enum Task {
        Restore = "restore",
        Reconcile = "reconcile",
        Snapshot = "snapshot",
    }
}

#[derive(Debug, Clone)]
pub struct Job {
    pub task: Task,
    pub rig: RigName,
    pub seats: Vec<SeatId>,
}

impl Job {
    /// A refusal is raised as an alert too, since nobody reads what a job prints.
    pub fn run(&self, home: &Home) -> Result<(), Error> {
        let rigs = crate::open(home)?;
        let done = self.work(&rigs);
        let trouble = done.as_ref().err().map(|error| {
            let detail = format!("cannot {} it: {}", self.task, error.explained());
            let (state, reason) = (error.code().to_owned(), Some(error.code().to_owned()));
            Trouble { state, reason, ..Trouble::new(EventKind::SupervisionFailed, detail) }
        });
        Subject::Rig(&self.rig).note(&rigs, &Concern { topic: self.task.as_str(), trouble })?;
        done
    }

    fn work(&self, rigs: &DaemonCore) -> Result<(), Error> {
        match self.task {
            Task::Restore => rigs.restore(&self.rig, &self.seats)?,
            Task::Snapshot => rigs.snapshot_if_changed(&self.rig)?,
            Task::Reconcile => {
                for seat in &self.seats {
                    rigs.reconcile_if_ready(&Address::new(&self.rig, seat))?;
                }
            }
        }
        Ok(())
    }
}

/// The jobs that the daemon has started, at most one for each rig.
#[derive(Default)]
pub(crate) struct Jobs {
    running: BTreeMap<RigName, (Task, Child, Instant)>,
    last_ended: BTreeMap<RigName, (Task, Instant)>,
}

impl Jobs {
    pub(crate) fn is_busy(&self, rig: &RigName) -> bool {
        self.running.contains_key(rig)
    }

    pub(crate) fn is_idle(&self) -> bool {
        self.running.is_empty()
    }

    pub(crate) fn has_just_ended(&self, rig: &RigName, task: Task, within: Duration) -> bool {
        self.last_ended.get(rig).is_some_and(|(last, at)| *last == task && at.elapsed() < within)
    }

    pub(crate) fn begin(
        &mut self,
        home: &Home,
        Job { task, rig, seats }: Job,
    ) -> Result<(), Error> {
        // The binary that the link led to may have been removed.
        if !home.program().exists() {
            home.link_program()?;
        }
        let mut command = Command::new(home.program());
        command.args(["daemon", "job", task.as_str(), rig.as_str()]);
        command.args(seats.iter().map(SeatId::as_str)).stdout(Stdio::null()).stderr(Stdio::null());
        let child = process::spawn_detached(command).map_err(Error::system("start a job"))?;
        self.running.insert(rig, (task, child, Instant::now()));
        Ok(())
    }

    /// Gives the jobs that have ended, and how long each took.
    pub(crate) fn collect(&mut self) -> Vec<(Task, Duration)> {
        let mut ended = Vec::new();
        self.running.retain(|rig, (task, child, began)| {
            if began.elapsed() > LONGEST_JOB {
                // One that cannot be killed yet is tried again at the next round.
                let _ = child.kill();
            }
            let Ok(Some(status)) = child.try_wait() else { return true };
            if !status.success() {
                tracing::warn!("{rig}: the job to {task} it ended with {status}");
            }
            self.last_ended.insert(rig.clone(), (*task, Instant::now()));
            ended.push((*task, began.elapsed()));
            false
        });
        ended
    }
}
