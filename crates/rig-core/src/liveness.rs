//! Whether each seat is alive, from its launcher's word, the process table and one tmux query.

use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use rig_home::Home;
use rig_host::process::{current, descends_from, presence};
use rig_host::{Pane, Tmux, TmuxError};
use rig_model::{Presence, ProcessId};
use rig_seat::{LiveStatus, RunDir};
use rig_store::SeatRecord;

use crate::error::{Error, Result};
use crate::session::Session;

/// A launcher that has lost its runtime or its pane is gone within this.
const CLOSING_PATIENCE: Duration = Duration::from_secs(8);
const CLOSING_POLL: Duration = Duration::from_millis(20);

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Life {
    Alive,
    Dead,
    Unknown(String),
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Seen {
    pub status: Option<LiveStatus>,
    pub pane: Option<Pane>,
    launcher: Option<Presence>,
    /// Whether the process that the launcher started is known to have ended.
    pub child_is_gone: bool,
    tmux_failure: Option<TmuxError>,
}

impl Seen {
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

    /// A seat is alive, or dead, only when its launcher and tmux agree.
    pub(crate) fn life(&self) -> Life {
        let unknown = |why: &str| Life::Unknown(why.to_owned());
        match (&self.tmux_failure, &self.launcher, self.live_pane()) {
            (Some(failure), ..) => Life::Unknown(failure.to_string()),
            (_, Some(Presence::Unknown(why)), _) => unknown(why),
            (_, Some(Presence::Running), Some(_)) if self.child_is_gone => {
                unknown("its launcher is still closing it")
            }
            (_, Some(Presence::Running), Some(_)) => Life::Alive,
            (_, Some(Presence::Running), None) => {
                unknown("its launcher runs, but tmux shows no live pane for it")
            }
            (_, _, Some(_)) => {
                unknown("its pane is alive, but holds no launcher that is on record")
            }
            (_, Some(Presence::Gone) | None, None) => Life::Dead,
        }
    }
}

/// A question to tmux about its panes. The answer takes longer than all else in a look, so a
/// caller may ask before it opens the database.
pub(crate) struct PaneQuery(JoinHandle<Result<Vec<Pane>, TmuxError>>);

impl PaneQuery {
    pub(crate) fn start(home: &Home) -> Self {
        let tmux = Tmux::new(home);
        Self(std::thread::spawn(move || tmux.survey()))
    }
}

/// One look at each of `seats`, in order. It waits for nothing.
pub(crate) fn glance(session: &Session, seats: &[SeatRecord]) -> Vec<Seen> {
    glance_after(session, None, seats)
}

pub(crate) fn glance_after(
    session: &Session,
    asked: Option<PaneQuery>,
    seats: &[SeatRecord],
) -> Vec<Seen> {
    let read = |seat: &SeatRecord| {
        let status = RunDir::of(&session.home, &seat.address).status();
        let launcher = status.as_ref().map(|status| presence(&status.launcher));
        let child_is_gone = launcher == Some(Presence::Running)
            && status.as_ref().is_some_and(|status| {
                status.ending.is_some()
                    || status.child.as_ref().is_some_and(|it| presence(it) == Presence::Gone)
            });
        Seen { status, launcher, child_is_gone, ..Seen::default() }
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
                seen.pane = by_seat.remove(&seat.address.to_string());
            }
        }
        Err(failure) => seen.iter_mut().for_each(|seen| seen.tmux_failure = Some(failure.clone())),
    }
    seen
}

/// As [`glance`], but lets seats that are just starting or closing get there.
pub(crate) fn survey(session: &Session, seats: &[SeatRecord]) -> Result<Vec<Seen>, Error> {
    let asked = Instant::now();
    loop {
        let seen = glance(session, seats);
        let failure = seen.first().and_then(Seen::tmux_failure);
        if failure == Some(&TmuxError::NotInstalled) {
            return Err(TmuxError::NotInstalled.into());
        }
        let is_settled = seen.iter().all(|seen| !matches!(seen.life(), Life::Unknown(_)));
        if is_settled || failure.is_some() || asked.elapsed() > CLOSING_PATIENCE {
            return Ok(seen);
        }
        std::thread::sleep(CLOSING_POLL);
    }
}

pub(crate) fn survey_one(session: &Session, seat: &SeatRecord) -> Result<Seen, Error> {
    let seen = survey(session, std::slice::from_ref(seat))?.pop().unwrap_or_default();
    seen.tmux_failure().map_or(Ok(()), |failure| Err(failure.clone()))?;
    Ok(seen)
}

/// The panes of those seats that have one, live or dead, in order.
pub(crate) fn panes(session: &Session, seats: &[SeatRecord]) -> Result<Vec<Pane>, Error> {
    let seen = glance(session, seats);
    seen.first()
        .and_then(|seen| seen.tmux_failure())
        .map_or(Ok(()), |failure| Err(failure.clone()))?;
    Ok(seen.into_iter().filter_map(|seen| seen.pane).collect())
}

pub(crate) fn pane(session: &Session, seat: &SeatRecord) -> Result<Pane, Error> {
    panes(session, std::slice::from_ref(seat))?
        .pop()
        .ok_or_else(|| Error::NoPane(seat.address.clone()))
}
