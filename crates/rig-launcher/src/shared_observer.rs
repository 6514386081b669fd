//! Runs the observer on a thread of its own, since the launcher's thread may have to wait for a
//! lock or the database.

use std::io::{self, Write};
use std::os::unix::net::UnixStream;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

use rig_host::Waiter;
use rig_model::ConversationId;

use crate::observer::Observer;

pub(crate) struct SharedObserver<'a> {
    observer: Mutex<Observer<'a>>,
    /// Writing to it wakes the observer's thread.
    waker: UnixStream,
    is_stopped: AtomicBool,
}

fn wake(mut waker: &UnixStream) {
    // If the socket is full, its reader has been woken already.
    let _ = waker.write(&[0]);
}

impl<'a> SharedObserver<'a> {
    /// Also returns the waiter to pass to [`Self::run`].
    pub(crate) fn new(observer: Observer<'a>) -> io::Result<(Self, Waiter)> {
        let mut waiter = Waiter::new();
        let waker = waiter.wake_handle()?;
        let observer = Mutex::new(observer);
        Ok((Self { observer, waker, is_stopped: AtomicBool::new(false) }, waiter))
    }

    /// Never wait for anything else while holding it.
    pub(crate) fn lock(&self) -> MutexGuard<'_, Observer<'a>> {
        self.observer.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Updates the observer whenever a file changes, and then wakes the launcher, until it is stopped.
    pub(crate) fn run(&self, mut waiter: Waiter, launcher_waker: &UnixStream) {
        let mut files_changed = true;
        loop {
            let mut observer = self.lock();
            if self.is_stopped.load(Ordering::SeqCst) {
                return;
            }
            let watched = observer.folders_to_watch();
            let before = observer.observed().clone();
            waiter.watch(&watched);
            observer.update(files_changed);
            let launcher_has_work = files_changed || *observer.observed() != before;
            // What changed in a folder that was not yet watched would go unnoticed.
            let has_new_folders = observer.folders_to_watch() != watched;
            let pause = observer.choose_pause();
            drop(observer);
            if launcher_has_work {
                wake(launcher_waker);
            }
            files_changed = has_new_folders || waiter.wait(Some(pause)).unwrap_or_default().changed;
        }
    }

    /// Also watches the folders and the transcript that the recorder has found.
    pub(crate) fn watch_paths(
        &self,
        folders: Vec<PathBuf>,
        transcript: Option<(&ConversationId, PathBuf)>,
    ) {
        if self.lock().set_recorder_paths(folders, transcript) {
            wake(&self.waker);
        }
    }

    pub(crate) fn stop(&self) {
        self.is_stopped.store(true, Ordering::SeqCst);
        wake(&self.waker);
    }
}
