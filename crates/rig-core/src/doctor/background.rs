//! Work on another thread, which is left behind if it does not end in time.

use std::sync::mpsc;
use std::sync::mpsc::Receiver;
use std::time::Instant;

pub(super) struct Background<T> {
    answer: Receiver<T>,
    deadline: Instant,
}

impl<T: Send + 'static> Background<T> {
    pub(super) fn start(deadline: Instant, work: impl FnOnce() -> T + Send + 'static) -> Self {
        let (done, answer) = mpsc::channel();
        std::thread::spawn(move || done.send(work()));
        Self { answer, deadline }
    }

    /// An answer that has come is given even after the deadline.
    pub(super) fn wait(self) -> Option<T> {
        self.answer.recv_timeout(self.deadline.saturating_duration_since(Instant::now())).ok()
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[test]
    fn work_that_hangs_holds_up_no_other() {
        let (_never, blocked) = mpsc::channel::<()>();
        let hung = Background::start(Instant::now(), move || blocked.recv());
        let quick = Background::start(Instant::now() + Duration::from_secs(90), || 7);
        assert_eq!((hung.wait(), quick.wait()), (None, Some(7)));
    }
}
