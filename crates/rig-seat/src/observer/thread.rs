//! Runs the observer beside the launcher's own work, which may wait for a lock or the database.

use std::io::{self, Write};
use std::os::unix::net::UnixStream;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

use rig_host::Waiter;

use super::Observer;

pub(crate) struct SharedObserver<'a> {
    observer: Mutex<Observer<'a>>,
    /// Ends a wait of the observer's thread.
    bell: UnixStream,
    is_stopped: AtomicBool,
}

fn ring(mut bell: &UnixStream) {
    // A bell that takes no more has been rung already.
    let _ = bell.write(&[0]);
}

impl<'a> SharedObserver<'a> {
    /// Comes with what [`Self::run`] is to wait on.
    pub(crate) fn new(observer: Observer<'a>) -> io::Result<(Self, Waiter)> {
        let mut waiter = Waiter::new();
        let (observer, bell) = (Mutex::new(observer), waiter.bell()?);
        Ok((Self { observer, bell, is_stopped: AtomicBool::new(false) }, waiter))
    }

    /// Never wait for anything else while holding it.
    pub(crate) fn lock(&self) -> MutexGuard<'_, Observer<'a>> {
        self.observer.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Looks whenever something changes, and then rings the launcher, until it is stopped.
    pub(crate) fn run(&self, mut waiter: Waiter, launcher: &UnixStream) {
        let mut has_changed = true;
        loop {
            let mut observer = self.lock();
            if self.is_stopped.load(Ordering::SeqCst) {
                return;
            }
            let (watched, before) = (observer.folders(), observer.sighting().clone());
            waiter.watch(&watched);
            observer.look(has_changed);
            let is_news = has_changed || *observer.sighting() != before;
            // What changed in a folder that was not yet watched would go unnoticed.
            let is_aimed = observer.folders() == watched;
            let patience = observer.patience();
            drop(observer);
            if is_news {
                ring(launcher);
            }
            has_changed = !is_aimed || waiter.wait(Some(patience)).unwrap_or_default().changed;
        }
    }

    /// Adds the folders and the file that only the recorder knows of.
    pub(crate) fn aim(
        &self,
        folders: Vec<PathBuf>,
        transcript: Option<(&rig_model::Token, PathBuf)>,
    ) {
        if self.lock().aim(folders, transcript) {
            ring(&self.bell);
        }
    }

    pub(crate) fn stop(&self) {
        self.is_stopped.store(true, Ordering::SeqCst);
        ring(&self.bell);
    }
}
