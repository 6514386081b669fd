//! Reads a seat's screen.

use rig_api::{Caller, Capture, CaptureScreen, SeatRef, StyledLine, ViewPane};
use rig_home::Home;
use rig_host::{PaneRef, Screen, Tmux};

use crate::error::{Error, Result};
use crate::liveness::pane;
use crate::redaction::callers_redactor;
use crate::session::{OpenMode, Session};

/// The last `lines` lines of the seat's pane.
pub(crate) fn capture(session: &Session, request: CaptureScreen) -> Result<Capture, Error> {
    let (seat, lines) = (&session.seat(&request.seat)?, request.lines);
    // Cut last, so that no choice of `lines` shows the end of a secret without its beginning.
    let whole = session.tmux.capture(&pane(session, seat)?, usize::MAX)?;
    let whole = whole.redacted(callers_redactor(session)?);
    let all: Vec<_> = whole.lines().collect();
    let content = all[all.len().saturating_sub(lines)..].join("\n");
    Ok(Capture {
        rig_name: seat.address.rig.clone(),
        logical_id: seat.address.seat.clone(),
        content,
    })
}

/// For the operator it opens no database, since the dashboard asks five times a second.
pub(crate) fn view_pane(
    home: &Home,
    caller: &Caller,
    request: ViewPane,
) -> Result<Vec<StyledLine>, Error> {
    let no_pane = || Error::NoPane(request.seat.clone());
    let handle = request.pane.as_ref().ok_or_else(no_pane)?;
    let pane = PaneRef::new(handle.id.parse().map_err(|_| no_pane())?, &handle.launch);
    let mut screen = Tmux::new(home).screen(&pane)?;
    if caller.is_seat() {
        let session = &Session::open(home, caller, OpenMode::Write)?;
        // Otherwise a seat could name a seat within its reach, and the pane of one that is not.
        let seat = session.seat(&SeatRef::Exact(request.seat.clone()))?;
        if seat.launch.is_none_or(|launch| launch.id != handle.launch) {
            return Err(no_pane());
        }
        let redacted = screen.text().redacted(callers_redactor(session)?);
        if screen.text() != redacted.as_str().into() {
            screen = Screen::parse(&redacted, None);
        }
    }
    let lines = screen.lines.into_iter();
    Ok(lines.map(|line| StyledLine { text: line.text, styles: line.attributes }).collect())
}
