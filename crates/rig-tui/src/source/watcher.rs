//! Keeps the board and the selected seat's pane and receipt current, as cheaply as it can.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use rig_core::{Error, SeatStatus};
use rig_host::{PaneRef, Screen, Tmux};
use rig_model::Address;

use super::{News, Origin, Papers, Problem};
use crate::Event;
use crate::board::Board;

const BOARD_PAUSE: Duration = Duration::from_secs(1);
/// A large board is read less often: it rests this many times as long as a reading took.
const REST_FACTOR: u32 = 10;
const LONGEST_PAUSE: Duration = Duration::from_secs(5);
/// Between looks at a pane that has just changed. A still one is looked at with the board.
const LIVELY_PAUSE: Duration = Duration::from_millis(200);

pub(super) enum Wish {
    Watch { seat: Option<Address>, is_visible: bool },
    Refresh,
}

pub(super) fn run(origin: &Origin, wishes: &Receiver<Wish>, events: &Sender<Event>) {
    let tell = |news| drop(events.send(Event::News(Box::new(news))));
    let (mut selected, mut is_shown) = (None, true);
    let (mut board_due, mut panes, mut last_screen) = (Instant::now(), BTreeMap::new(), None);
    let mut needs_papers = true;
    loop {
        if is_shown && Instant::now() >= board_due {
            let began = Instant::now();
            let board = read_board(origin);
            if let Ok(board) = &board {
                panes = board.seats().filter_map(pane_of).collect();
            }
            tell(News::Board(board));
            board_due =
                Instant::now() + (began.elapsed() * REST_FACTOR).clamp(BOARD_PAUSE, LONGEST_PAUSE);
            needs_papers = true;
        }
        let mut pause = board_due.saturating_duration_since(Instant::now());
        if let Some(address) = selected.as_ref().filter(|_| is_shown) {
            let screen = read_screen(origin, address, panes.get(address));
            if last_screen.as_ref() != Some(&screen) {
                last_screen = Some(screen.clone());
                tell(News::Screen(address.clone(), screen));
                pause = pause.min(LIVELY_PAUSE);
            }
            if std::mem::take(&mut needs_papers) {
                tell(News::Papers(address.clone(), read_papers(origin, address)));
            }
        }

        let first = match wishes.recv_timeout(if is_shown { pause } else { Duration::MAX }) {
            Ok(wish) => Some(wish),
            Err(RecvTimeoutError::Timeout) => None,
            Err(RecvTimeoutError::Disconnected) => return,
        };
        for wish in first.into_iter().chain(wishes.try_iter()) {
            match wish {
                Wish::Refresh => board_due = Instant::now(),
                Wish::Watch { seat, is_visible } => {
                    (selected, is_shown, last_screen, needs_papers) =
                        (seat, is_visible, None, true);
                }
            }
        }
    }
}

fn read_board(origin: &Origin) -> Result<Board, Problem> {
    let rigs = origin.rigs()?;
    let mut board = Board { rigs: rigs.status(None)?, ..Board::default() };
    for rig in board.rigs.iter().map(|rig| &rig.rig_name) {
        board.items.extend(rigs.open_items(rig)?);
        let recipients = rigs.store.unarrived_messages(Some(rig))?.into_iter().map(|it| it.to);
        for address in recipients.collect::<BTreeSet<_>>() {
            if let Some(seat) = rigs.store.seat(&address)? {
                board.mail.insert(address, rigs.inbox(&[seat], 0)?.messages);
            }
        }
    }
    Ok(board)
}

fn pane_of(seat: &SeatStatus) -> Option<(Address, PaneRef)> {
    let (id, launch) = (seat.pane_id.as_ref()?.parse().ok()?, seat.record.launch.as_ref()?);
    Some((seat.address().clone(), PaneRef::new(id, &launch.id)))
}

fn read_screen(
    origin: &Origin,
    address: &Address,
    pane: Option<&PaneRef>,
) -> Result<Screen, Problem> {
    let pane = pane.ok_or_else(|| Error::NoPane(address.clone()))?;
    let screen = Tmux::new(&origin.home).screen(pane)?;
    // The operator's look, which comes five times a second, needs no database.
    if origin.own_seat().is_some() {
        let redacted = screen.text().redacted(origin.rigs()?.callers_redactor()?);
        if screen.text() != redacted.as_str().into() {
            let lines = Screen::parse(&redacted, None).lines;
            return Ok(Screen { lines, cursor: None, ..screen });
        }
    }
    Ok(screen)
}

fn read_papers(origin: &Origin, address: &Address) -> Result<Box<Papers>, Problem> {
    let rigs = origin.rigs()?;
    Ok(Box::new(rigs.receipt(&rigs.existing_seat(address)?, None)?))
}
