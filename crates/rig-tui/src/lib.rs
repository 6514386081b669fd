//! The dashboard. It shows what the orchestrator reports and passes on what a person chooses.
//!
//! `source` reads and acts on threads of its own, `app` turns news and keys into state and
//! requests, `draw` turns state into cells, and `terminal` owns the screen and the keyboard.

mod app;
mod board;
mod draft;
mod draw;
mod keys;
mod source;
mod terminal;

use std::io::{self, IsTerminal};
use std::sync::mpsc;

use rig_home::Home;
use rig_model::{Env, Explain};

use crate::app::{App, Request};
use crate::source::{News, Source};
use crate::terminal::Terminal;

#[derive(Debug, thiserror::Error)]
pub enum TuiError {
    #[error("the dashboard needs a terminal")]
    NoTerminal,
    #[error("the dashboard cannot use this terminal: {0}")]
    Terminal(#[from] io::Error),
}

impl Explain for TuiError {
    fn code(&self) -> &'static str {
        match self {
            Self::NoTerminal => "not_a_terminal",
            Self::Terminal(_) => "output_failed",
        }
    }

    fn hint(&self) -> String {
        "`rig ps` prints the same seats once.".to_owned()
    }
}

/// All that wakes the drawing thread.
enum Event {
    Input(ratatui::crossterm::event::Event),
    News(Box<News>),
    /// The person has left the seat that they were attached to.
    Returned(Result<(), source::Problem>),
    /// A signal, or the loss of the terminal.
    End,
}

/// Runs until the person quits. `env` is theirs, and goes to any seat that they start.
pub fn run(home: Home, env: Env) -> Result<(), TuiError> {
    if !io::stdin().is_terminal() || !io::stdout().is_terminal() || env.get("TERM") == Some("dumb")
    {
        return Err(TuiError::NoTerminal);
    }
    let has_colour = env.get("NO_COLOR").is_none_or(str::is_empty);
    let (sender, events) = mpsc::channel();
    let mut terminal = Terminal::open(sender.clone(), has_colour)?;
    let mut source = Source::start(home, env, sender);
    let mut app = App::default();

    while !app.is_done() && io::stdin().is_terminal() {
        source.watch(app.selected.as_ref(), terminal.is_ours());
        terminal.show(&mut app)?;
        match events.recv().unwrap_or(Event::End) {
            Event::News(news) => app.hear(*news),
            Event::Input(input) => {
                match app.take(input) {
                    Some(Request::Job(address, job)) => source.work(address, job),
                    Some(Request::Attach(address)) => {
                        if let Err(problem) = terminal.lend(|| source.attach_command(&address))? {
                            app.complain(problem);
                        }
                    }
                    None => {}
                }
                terminal.read_on();
            }
            Event::Returned(result) => {
                terminal.take_back()?;
                terminal.read_on();
                result.unwrap_or_else(|problem| app.complain(problem));
            }
            Event::End => break,
        }
    }
    Ok(())
}
