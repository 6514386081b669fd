//! Whether each seat is alive, from its launcher's status file, the process table and one tmux query.

use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use rig_home::Home;
use rig_host::process::{current, descends_from, presence};
use rig_host::{Pane, Tmux, TmuxError};
use rig_model::{Address, Presence, ProcessId};
use rig_seat::{LiveStatus, RunDir};
use rig_store::SeatRecord;

use crate::error::{Error, Result};
use crate::session::Session;

/// A launcher that has lost its runtime or its pane is gone within this.
const CLOSING_TIMEOUT: Duration = Duration::from_secs(8);
const CLOSING_POLL: Duration = Duration::from_millis(20);

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Liveness {
    Alive,
    Dead,
    Unknown(String),
}

/// What was found of a seat's launcher, its child and its pane at one moment.
#[derive(Debug, Clone, Default)]
pub(crate) struct SeatProcesses {
    pub status: Option<LiveStatus>,
    pub pane: Option<Pane>,
    launcher: Option<Presence>,
    /// Whether the process that the launcher started is known to have ended.
    pub child_is_gone: bool,
    tmux_failure: Option<TmuxError>,
}

impl SeatProcesses {
    pub(crate) fn live_pane(&self) -> Option<&Pane> {
        self.pane.as_ref().filter(|pane| !pane.is_dead)
    }

    pub(crate) fn launcher_runs(&self) -> bool {
        self.launcher == Some(Presence::Running)
    }

    pub(crate) fn runs_this_command(&self) -> bool {
        self.runs(&current())
    }

    pub(crate) fn runs(&self, process: &ProcessId) -> bool {
        self.status.as_ref().is_some_and(|it| descends_from(process, &it.launcher))
    }

    pub(crate) fn tmux_failure(&self) -> Option<&TmuxError> {
        self.tmux_failure.as_ref()
    }

    fn is_out_of_sight(&self) -> bool {
        self.status.as_ref().is_some_and(|status| status.launcher.is_out_of_sight())
    }

    /// For a command that would act on what was found, or on finding nothing.
    pub(crate) fn require_sight(&self, seat: &Address) -> Result<(), Error> {
        match &self.tmux_failure {
            _ if self.is_out_of_sight() => Err(Error::OutOfSight(seat.clone())),
            Some(failure) => Err(failure.clone().into()),
            None => Ok(()),
        }
    }

    /// A seat is alive, or dead, only when its launcher and tmux agree.
    pub(crate) fn liveness(&self) -> Liveness {
        let unknown = |why: &str| Liveness::Unknown(why.to_owned());
        match (&self.tmux_failure, &self.launcher, self.live_pane()) {
            _ if self.is_out_of_sight() => unknown(
                "its processes cannot be seen from here, as in a sandbox or on another host",
            ),
            (Some(failure), ..) => Liveness::Unknown(failure.to_string()),
            (_, Some(Presence::Unknown(why)), _) => unknown(why),
            (_, Some(Presence::Running), Some(_)) if self.child_is_gone => {
                unknown("its launcher is still closing it")
            }
            (_, Some(Presence::Running), Some(_)) => Liveness::Alive,
            (_, Some(Presence::Running), None) => {
                unknown("its launcher runs, but tmux shows no live pane for it")
            }
            (_, _, Some(_)) => {
                unknown("its pane is alive, but holds no launcher that is on record")
            }
            (_, Some(Presence::Gone) | None, None) => Liveness::Dead,
        }
    }
}

/// A query for tmux's panes. It takes longer than the rest of a lookup, so a caller may start it
/// before it opens the database.
pub(crate) struct PaneQuery(JoinHandle<Result<Vec<Pane>, TmuxError>>);

impl PaneQuery {
    pub(crate) fn start(home: &Home) -> Self {
        let tmux = Tmux::new(home);
        Self(std::thread::spawn(move || tmux.panes()))
    }
}

/// The processes of each of `seats`, in order. It waits for nothing.
pub(crate) fn look_up(session: &Session, seats: &[SeatRecord]) -> Vec<SeatProcesses> {
    look_up_with(session, None, seats)
}

pub(crate) fn look_up_with(
    session: &Session,
    asked: Option<PaneQuery>,
    seats: &[SeatRecord],
) -> Vec<SeatProcesses> {
    let read = |seat: &SeatRecord| {
        let status = RunDir::of(&session.home, &seat.address).status();
        let launcher = status.as_ref().map(|status| presence(&status.launcher));
        let child_is_gone = launcher == Some(Presence::Running)
            && status.as_ref().is_some_and(|status| {
                status.launch_end.is_some()
                    || status.child.as_ref().is_some_and(|it| presence(it) == Presence::Gone)
            });
        SeatProcesses { status, launcher, child_is_gone, ..SeatProcesses::default() }
    };
    if seats.is_empty() {
        return Vec::new();
    }
    let PaneQuery(asking) = asked.unwrap_or_else(|| PaneQuery::start(&session.home));
    let mut seen: Vec<_> = seats.iter().map(read).collect();
    match asking.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)) {
        Ok(mut panes) => {
            // Last wins, so that a live pane is never hidden by a dead one.
            panes.sort_by_key(|pane| !pane.is_dead);
            let mut by_seat: std::collections::HashMap<_, _> =
                panes.into_iter().map(|pane| (pane.seat.clone(), pane)).collect();
            for (seat, seen) in seats.iter().zip(&mut seen) {
                seen.pane = by_seat.remove(&seat.address.session_name());
            }
        }
        Err(failure) => seen.iter_mut().for_each(|seen| seen.tmux_failure = Some(failure.clone())),
    }
    seen
}

/// As [`look_up`], but waits for seats that are just starting or closing.
pub(crate) fn look_up_settled(
    session: &Session,
    seats: &[SeatRecord],
) -> Result<Vec<SeatProcesses>, Error> {
    let asked = Instant::now();
    loop {
        let seen = look_up(session, seats);
        let failure = seen.first().and_then(SeatProcesses::tmux_failure);
        if failure == Some(&TmuxError::NotInstalled) {
            return Err(TmuxError::NotInstalled.into());
        }
        let is_settled = seen.iter().all(|seen| !matches!(seen.liveness(), Liveness::Unknown(_)));
        if is_settled || failure.is_some() || asked.elapsed() > CLOSING_TIMEOUT {
            return Ok(seen);
        }
        std::thread::sleep(CLOSING_POLL);
    }
}

pub(crate) fn look_up_one_settled(
    session: &Session,
    seat: &SeatRecord,
) -> Result<SeatProcesses, Error> {
    let seen = look_up_settled(session, std::slice::from_ref(seat))?.pop().unwrap_or_default();
    seen.require_sight(&seat.address)?;
    Ok(seen)
}

/// The panes of those seats that have one, live or dead, in order.
pub(crate) fn panes(session: &Session, seats: &[SeatRecord]) -> Result<Vec<Pane>, Error> {
    let seen = look_up(session, seats);
    if seen.iter().all(|seen| seen.pane.is_none()) {
        seats.iter().zip(&seen).try_for_each(|(seat, seen)| seen.require_sight(&seat.address))?;
    }
    Ok(seen.into_iter().filter_map(|seen| seen.pane).collect())
}

pub(crate) fn pane(session: &Session, seat: &SeatRecord) -> Result<Pane, Error> {
    panes(session, std::slice::from_ref(seat))?
        .pop()
        .ok_or_else(|| Error::NoPane(seat.address.clone()))
}
