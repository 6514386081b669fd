//! Reads and acts away from the drawing thread. Each look opens the database and closes it again.

mod jobs;
mod watcher;

use std::process::Command;
use std::sync::mpsc::{self, Sender};
use std::thread;

use rig_home::Home;
use rig_host::Screen;
use rig_model::{Address, Env, Explain, Tone};
use rig_orchestrator::{Choices, Orchestrator};
use rig_packet::{Receipt, Reconciliation};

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

pub(crate) struct Papers {
    pub receipt: Receipt,
    pub reconciliations: Vec<Reconciliation>,
}

pub(crate) enum Answer {
    Said(Tone, String),
    Choices(Choices),
}

pub(crate) struct Source {
    home: Home,
    env: Env,
    events: Sender<Event>,
    wishes: Sender<Wish>,
    watched: (Option<Address>, bool),
}

impl Source {
    pub(crate) fn start(home: Home, env: Env, events: Sender<Event>) -> Self {
        let (wishes, heard) = mpsc::channel();
        let (watched_home, news) = (home.clone(), events.clone());
        thread::spawn(move || watcher::run(&watched_home, &heard, &news));
        Self { home, env, events, wishes, watched: (None, true) }
    }

    /// Says which seat is looked at. Nothing is read while the dashboard is not on the screen.
    pub(crate) fn watch(&mut self, seat: Option<&Address>, is_visible: bool) {
        if (self.watched.0.as_ref(), self.watched.1) != (seat, is_visible) {
            self.watched = (seat.cloned(), is_visible);
            let _ = self.wishes.send(Wish::Watch { seat: seat.cloned(), is_visible });
        }
    }

    pub(crate) fn work(&self, address: Address, job: Job) {
        let (home, env) = (self.home.clone(), self.env.clone());
        let (events, wishes) = (self.events.clone(), self.wishes.clone());
        thread::spawn(move || {
            let answer = job.run(home, &env, &address);
            let _ = events.send(Event::News(Box::new(News::Finished(address, job, answer))));
            let _ = wishes.send(Wish::Refresh);
        });
    }

    pub(crate) fn attach_command(&self, address: &Address) -> Result<Command, Problem> {
        Ok(Orchestrator::open_or_empty(self.home.clone())?.attach_command(address)?)
    }
}
