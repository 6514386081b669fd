//! The screen and the keyboard: taking them, lending them to tmux, and always giving them back.

use std::io::Stdout;
use std::mem::ManuallyDrop;
use std::process::Command;
use std::sync::mpsc;
use std::sync::mpsc::Sender;
use std::{io, thread};

use ratatui::backend::CrosstermBackend;
use ratatui::buffer::Buffer;
use ratatui::crossterm::event::{DisableBracketedPaste, EnableBracketedPaste};
use ratatui::crossterm::terminal::{
    Clear, ClearType, EnterAlternateScreen, LeaveAlternateScreen, disable_raw_mode, enable_raw_mode,
};
use ratatui::crossterm::{cursor, event, execute};
use ratatui::layout::{Position, Rect};
use ratatui::style::Color;
use rig_api::Failure;
use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};
use signal_hook::iterator::Signals;

use crate::app::App;
use crate::draw;
use crate::event::Event;
use crate::tmux_client::TmuxClient;

pub(crate) struct Terminal {
    /// Its own `drop` panics when the terminal has hung up.
    painter: ManuallyDrop<ratatui::Terminal<CrosstermBackend<Stdout>>>,
    /// What is on the screen, so that nothing is written while nothing changes.
    shown: Option<(Buffer, Option<Position>)>,
    has_colour: bool,
    events: Sender<Event>,
    /// The keyboard is read one event for each of these, so that no key meant for tmux is taken.
    key_permits: Sender<()>,
    /// While this is set, the terminal is lent to it.
    tmux: Option<TmuxClient>,
}

impl Terminal {
    pub(crate) fn open(events: Sender<Event>, has_colour: bool) -> io::Result<Self> {
        let mut signals = Signals::new([SIGHUP, SIGINT, SIGQUIT, SIGTERM])?;
        let ended = events.clone();
        thread::spawn(move || signals.forever().try_for_each(|_| ended.send(Event::End)));
        // A hook runs even where a panic aborts, and a destructor does not.
        let report = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            leave_screen();
            report(panic);
            std::process::exit(2);
        }));

        let (key_permits, permits) = mpsc::channel();
        let typed = events.clone();
        thread::spawn(move || {
            permits
                .iter()
                .try_for_each(|()| typed.send(event::read().map_or(Event::End, Event::Input)))
        });
        let painter =
            ManuallyDrop::new(ratatui::Terminal::new(CrosstermBackend::new(io::stdout()))?);
        let mut terminal =
            Self { painter, shown: None, has_colour, events, key_permits, tmux: None };
        terminal.take_back()?;
        terminal.read_next_key();
        Ok(terminal)
    }

    pub(crate) fn is_ours(&self) -> bool {
        self.tmux.is_none()
    }

    /// Asks for the next key, unless the terminal is lent.
    pub(crate) fn read_next_key(&self) {
        if self.is_ours() {
            let _ = self.key_permits.send(());
        }
    }

    pub(crate) fn show(&mut self, app: &mut App) -> io::Result<()> {
        if !self.is_ours() {
            return Ok(());
        }
        let mut cells = Buffer::empty(Rect::from(self.painter.size()?));
        let cursor = draw::draw(app, &mut cells);
        if !self.has_colour {
            cells.content.iter_mut().for_each(|it| (it.fg, it.bg) = (Color::Reset, Color::Reset));
        }
        let picture = (cells, cursor);
        if self.shown.as_ref() != Some(&picture) {
            self.painter.draw(|frame| {
                if frame.area() == picture.0.area {
                    frame.buffer_mut().clone_from(&picture.0);
                }
                cursor.into_iter().for_each(|cursor| frame.set_cursor_position(cursor));
            })?;
            self.shown = Some(picture);
        }
        Ok(())
    }

    /// Starts a command on the terminal. [`Event::Detached`] follows if it did start.
    pub(crate) fn lend(
        &mut self,
        command: impl FnOnce() -> Result<Command, Failure>,
    ) -> io::Result<Result<(), Failure>> {
        // First, so that Ctrl-C works should tmux be slow to answer.
        leave_screen();
        match command().and_then(|command| TmuxClient::start(command, self.events.clone())) {
            Ok(client) => {
                self.tmux = Some(client);
                Ok(Ok(()))
            }
            Err(failure) => {
                self.take_back()?;
                Ok(Err(failure))
            }
        }
    }

    pub(crate) fn take_back(&mut self) -> io::Result<()> {
        self.tmux = None;
        self.shown = None;
        enable_raw_mode()?;
        // Forgets the last frame, which the cleared screen no longer shows.
        self.painter.swap_buffers();
        execute!(io::stdout(), EnterAlternateScreen, Clear(ClearType::All), EnableBracketedPaste)
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        if self.is_ours() {
            leave_screen();
        }
    }
}

/// Does what it can: the terminal may be gone.
fn leave_screen() {
    let _ = execute!(io::stdout(), DisableBracketedPaste, LeaveAlternateScreen, cursor::Show);
    let _ = disable_raw_mode();
}
