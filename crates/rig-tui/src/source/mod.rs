//! Reads and acts away from the drawing thread. Each look opens the database and closes it again.

mod jobs;
mod watcher;

use std::process::Command;
use std::sync::mpsc::{self, Sender};
use std::thread;

pub(crate) use rig_core::ShownReceipt as Papers;
use rig_core::{Choices, Orchestrator};
use rig_home::Home;
use rig_host::Screen;
use rig_model::{Address, Env, Explain, Tone};

pub(crate) use self::jobs::Job;
use self::watcher::Wish;
use crate::Event;
use crate::board::Board;

/// An error as it is shown.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Problem {
    pub message: String,
    pub hint: String,
}

impl<E: Explain> From<E> for Problem {
    fn from(error: E) -> Self {
        Self { message: error.to_string(), hint: error.hint() }
    }
}

pub(crate) enum News {
    Board(Result<Board, Problem>),
    Screen(Address, Result<Screen, Problem>),
    Papers(Address, Result<Box<Papers>, Problem>),
    Finished(Address, Job, Result<Answer, Problem>),
}

pub(crate) enum Answer {
    Said(Tone, String),
    Choices(Choices),
}

/// Where the dashboard was opened, which may be inside a seat.
#[derive(Clone)]
struct Origin {
    home: Home,
    env: Env,
}

impl Origin {
    fn own_seat(&self) -> Option<&str> {
        self.env.get("RIG_SEAT")
    }

    fn rigs(&self) -> Result<Orchestrator, Problem> {
        Ok(Orchestrator::open_or_empty(self.home.clone())?.called_by(self.own_seat())?)
    }
}

pub(crate) struct Source {
    origin: Origin,
    events: Sender<Event>,
    wishes: Sender<Wish>,
    watched: (Option<Address>, bool),
}

impl Source {
    pub(crate) fn start(home: Home, env: Env, events: Sender<Event>) -> Self {
        let (wishes, heard) = mpsc::channel();
        let origin = Origin { home, env };
        let (watched, news) = (origin.clone(), events.clone());
        thread::spawn(move || watcher::run(&watched, &heard, &news));
        Self { origin, events, wishes, watched: (None, true) }
    }

    /// Says which seat is looked at. Nothing is read while the dashboard is not on the screen.
    pub(crate) fn watch(&mut self, seat: Option<&Address>, is_visible: bool) {
        if (self.watched.0.as_ref(), self.watched.1) != (seat, is_visible) {
            self.watched = (seat.cloned(), is_visible);
            let _ = self.wishes.send(Wish::Watch { seat: seat.cloned(), is_visible });
        }
    }

    pub(crate) fn work(&self, address: Address, job: Job) {
        let origin = self.origin.clone();
        let (events, wishes) = (self.events.clone(), self.wishes.clone());
        thread::spawn(move || {
            let answer = job.run(&origin, &address);
            let _ = events.send(Event::News(Box::new(News::Finished(address, job, answer))));
            let _ = wishes.send(Wish::Refresh);
        });
    }

    pub(crate) fn attach_command(&self, address: &Address) -> Result<Command, Problem> {
        Ok(self.origin.rigs()?.attach_command(address)?)
    }
}
