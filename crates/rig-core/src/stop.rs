//! Ends seats' processes. It signals only what a launch of ours started, by exact identity.

use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::time::Duration;

use rig_home::crash_point;
use rig_host::process::ProcessTable;
use rig_host::{Signal, process};
use rig_model::ProcessId;
use rig_seat::{LAUNCH_VARIABLE, LiveStatus, RUN_DIR_VARIABLE, RunDir};
use rig_store::SeatRecord;

use crate::error::{Error, Result};
use crate::liveness::SeatProcesses;
use crate::session::Session;

/// Longer than a launcher needs to save its last turn and end its runtime and that one's children.
const LAUNCHER_GRACE: Duration = Duration::from_secs(13);
const ORPHAN_GRACE: Duration = Duration::from_secs(2);

/// Stops these seats and all that they started. Their dead panes stay.
pub(crate) fn stop(
    session: &Session,
    seats: &[(&SeatRecord, &SeatProcesses)],
) -> Result<(), Error> {
    let running = seats.iter().filter(|(_, seen)| seen.launcher_runs());
    running.clone().for_each(|(seat, _)| RunDir::of(&session.home, &seat.address).mark_stopping());
    let launchers: Vec<_> =
        running.filter_map(|(_, seen)| Some(seen.status.as_ref()?.launcher.clone())).collect();
    process::signal_all(&launchers, Signal::Terminate);
    tracing::debug!(launchers = launchers.len(), "asked to stop");
    crash_point("down.signalled");
    let mut stuck = process::wait_until_gone(&launchers, LAUNCHER_GRACE);
    if !stuck.is_empty()
        && let Ok(table) = ProcessTable::scan()
    {
        let below: Vec<_> =
            stuck.iter().flat_map(|it| table.descendants(it)).map(|it| it.id.clone()).collect();
        stuck.extend(below);
    }
    // A pane whose launcher is not on record can only be closed, which hangs it up.
    session.tmux.close(
        seats
            .iter()
            .filter(|(_, seen)| !seen.launcher_runs())
            .filter_map(|(_, seen)| seen.live_pane()),
    )?;
    stuck.extend(orphans(session, seats.iter().map(|(seat, _)| *seat)));
    end(&stuck)
}

/// Whether this launch may have left processes in this boot. Only a subreaper is sure to end them all.
fn may_have_orphans(status: &LiveStatus, boot: &str, has_subreaper: bool) -> bool {
    status.launcher.boot == boot && (status.launch_end.is_none() || !has_subreaper)
}

/// The processes left over from launches whose launcher could not end them.
pub(crate) fn orphans<'a>(
    session: &Session,
    seats: impl Iterator<Item = &'a SeatRecord>,
) -> Vec<ProcessId> {
    let (mut launches, mut found): (Vec<&str>, Vec<ProcessId>) = Default::default();
    let this = process::current();
    for seat in seats {
        let Some(launch) = &seat.launch else { continue };
        match RunDir::of(&session.home, &seat.address).status() {
            Some(status) if !may_have_orphans(&status, &this.boot, process::HAS_SUBREAPER) => {}
            status => {
                launches.push(launch.id.as_str());
                // A process that is in the middle of dying shows no variables, but holds its files.
                found.extend(status.into_iter().flat_map(|it| [it.child, it.runtime]).flatten());
            }
        }
    }
    if !launches.is_empty() {
        let marked = process::with_variable_among(LAUNCH_VARIABLE, &launches).unwrap_or_default();
        found.extend(marked.into_iter().filter(|it| !process::belongs_to_application(it)));
    }
    found.sort_by_key(|process| process.pid);
    found.dedup();
    found.retain(|process| !is_of_another_home(session, process));
    found
}

/// A copy of a home has the original's launch ids on record. A process names the folder that it
/// was launched from, and that of a home which has only moved is no longer there.
fn is_of_another_home(session: &Session, process: &ProcessId) -> bool {
    let identity = |folder: &Path| folder.metadata().ok().map(|it| (it.dev(), it.ino()));
    let Some(run_dir) = process::variable(process, RUN_DIR_VARIABLE) else { return false };
    // The folder of all rigs is two above a seat's, and outlasts it.
    let theirs = Path::new(&run_dir).ancestors().nth(2).and_then(identity);
    theirs.is_some() && theirs != identity(&session.home.rig_runs())
}

/// Sends SIGTERM, and then SIGKILL to those that are left.
pub(crate) fn end(processes: &[ProcessId]) -> Result<(), Error> {
    let mut left = processes.to_vec();
    for signals in [[Signal::Terminate, Signal::Hangup], [Signal::Kill, Signal::Continue]] {
        signals.into_iter().for_each(|signal| process::signal_all(&left, signal));
        left = process::wait_until_gone(&left, ORPHAN_GRACE);
    }
    if left.is_empty() {
        Ok(())
    } else {
        Err(Error::Unstoppable(left.iter().map(|it| it.pid.to_string()).collect()))
    }
}

#[cfg(test)]
mod tests {
    use rig_seat::LaunchEnd;

    use super::*;

    #[test]
    fn without_a_subreaper_even_an_orderly_end_is_searched() {
        let this = process::current();
        let mut status = LiveStatus::starting("launch".parse().unwrap(), this.clone());
        assert!(may_have_orphans(&status, &this.boot, true));
        status.launch_end = Some(LaunchEnd::Stopped);
        assert!(!may_have_orphans(&status, &this.boot, true));
        assert!(may_have_orphans(&status, &this.boot, false));
        assert!(!may_have_orphans(&status, "a later boot", false));
    }
}
