//! The screen and the keyboard: taking them, lending them to tmux, and always giving them back.

use std::io::{self, Stdout};
use std::mem::ManuallyDrop;
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, Sender};
use std::thread;
use std::time::Duration;

use ratatui::backend::CrosstermBackend;
use ratatui::buffer::Buffer;
use ratatui::crossterm::event::{self, DisableBracketedPaste, EnableBracketedPaste};
use ratatui::crossterm::terminal::{
    Clear, ClearType, EnterAlternateScreen, LeaveAlternateScreen, disable_raw_mode, enable_raw_mode,
};
use ratatui::crossterm::{cursor, execute};
use ratatui::layout::{Position, Rect};
use ratatui::style::Color;
use rig_host::{Signal, process};
use rig_model::ProcessId;
use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};
use signal_hook::iterator::Signals;

use crate::app::App;
use crate::source::Problem;
use crate::{Event, draw};

/// How long tmux has to put the terminal right, once asked to go.
const BORROWER_PATIENCE: Duration = Duration::from_secs(2);

pub(crate) struct Terminal {
    /// Its own `drop` panics when the terminal has hung up.
    painter: ManuallyDrop<ratatui::Terminal<CrosstermBackend<Stdout>>>,
    /// What is on the screen, so that nothing is written while nothing changes.
    shown: Option<(Buffer, Option<Position>)>,
    has_colour: bool,
    events: Sender<Event>,
    /// The keyboard is read one event for each of these, so that no key meant for tmux is taken.
    turns: Sender<()>,
    holder: Holder,
}

enum Holder {
    Us,
    Tmux(Option<ProcessId>),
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

        let (turns, waiting) = mpsc::channel();
        let typed = events.clone();
        thread::spawn(move || {
            waiting
                .iter()
                .try_for_each(|()| typed.send(event::read().map_or(Event::End, Event::Input)))
        });
        let painter =
            ManuallyDrop::new(ratatui::Terminal::new(CrosstermBackend::new(io::stdout()))?);
        let mut terminal =
            Self { painter, shown: None, has_colour, events, turns, holder: Holder::Us };
        terminal.take_back()?;
        terminal.read_on();
        Ok(terminal)
    }

    pub(crate) fn is_ours(&self) -> bool {
        matches!(self.holder, Holder::Us)
    }

    /// Asks for the next key, unless the terminal is lent.
    pub(crate) fn read_on(&self) {
        if self.is_ours() {
            let _ = self.turns.send(());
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

    /// Starts a command on the terminal. [`Event::Returned`] follows if it did start.
    pub(crate) fn lend(
        &mut self,
        command: impl FnOnce() -> Result<Command, Problem>,
    ) -> io::Result<Result<(), Problem>> {
        let failure = |why: &dyn std::fmt::Display| Problem {
            message: format!("cannot attach: {why}"),
            hint: "Run `rig doctor`.".to_owned(),
        };
        // First, so that Ctrl-C works should tmux be slow to answer.
        leave_screen();
        // tmux draws on its stdin. On stdout it would only leave a note under the dashboard.
        let started = command().and_then(|mut command| {
            command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().map_err(|it| failure(&it))
        });
        let child = match started {
            Ok(child) => child,
            Err(problem) => return self.take_back().map(|()| Err(problem)),
        };
        self.holder = Holder::Tmux(process::identify(child.id()));
        let events = self.events.clone();
        thread::spawn(move || {
            events.send(Event::Returned(match child.wait_with_output() {
                Ok(output) if output.stderr.is_empty() => Ok(()),
                Ok(output) => Err(failure(&String::from_utf8_lossy(&output.stderr).trim())),
                Err(error) => Err(failure(&error)),
            }))
        });
        Ok(Ok(()))
    }

    pub(crate) fn take_back(&mut self) -> io::Result<()> {
        (self.holder, self.shown) = (Holder::Us, None);
        enable_raw_mode()?;
        // Forgets the last frame, which the cleared screen no longer shows.
        self.painter.swap_buffers();
        execute!(io::stdout(), EnterAlternateScreen, Clear(ClearType::All), EnableBracketedPaste)
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        match &self.holder {
            Holder::Us => leave_screen(),
            Holder::Tmux(client) => client.iter().for_each(|client| {
                let _ = process::signal(client, Signal::Terminate);
                process::wait_until_gone(std::slice::from_ref(client), BORROWER_PATIENCE);
            }),
        }
    }
}

/// Does what it can: the terminal may be gone.
fn leave_screen() {
    let _ = execute!(io::stdout(), DisableBracketedPaste, LeaveAlternateScreen, cursor::Show);
    let _ = disable_raw_mode();
}
