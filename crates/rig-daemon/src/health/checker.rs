//! Runs one probe on a thread of its own, so that a probe that hangs holds up nothing else.

use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use rig_home::Home;
use rig_model::Check;

use super::probes::Probe;
use super::result::Health;

pub(super) const TIMEOUT: Duration = Duration::from_secs(3);

pub(super) struct Checker {
    name: &'static str,
    probe: Probe,
    /// Kept until the thread answers, so that a probe that hangs never gets a second thread.
    answer: Option<Receiver<Result<String, String>>>,
    is_late: bool,
}

impl Checker {
    pub(super) fn new(name: &'static str, probe: Probe) -> Self {
        Self { name, probe, answer: None, is_late: false }
    }

    pub(super) fn start(&mut self, home: &Home) {
        if self.answer.as_ref().is_none_or(|it| it.try_recv() != Err(mpsc::TryRecvError::Empty)) {
            let ((sender, answer), home, probe) = (mpsc::channel(), home.clone(), self.probe);
            // A thread that cannot be started drops its sender, which counts as no answer.
            let _ = std::thread::Builder::new().spawn(move || sender.send(probe(&home)));
            self.answer = Some(answer);
        }
    }

    /// One late answer may be a busy machine. Two in a row are a failure.
    pub(super) fn finish(&mut self, deadline: Instant) -> Health {
        let left = deadline.saturating_duration_since(Instant::now());
        let answer =
            self.answer.as_ref().map_or(Err(RecvTimeoutError::Timeout), |it| it.recv_timeout(left));
        let was_late = std::mem::replace(&mut self.is_late, answer.is_err());
        let no_answer = format!("no answer within {} s", TIMEOUT.as_secs());
        if answer.is_ok() {
            self.answer = None;
        }
        let check = match answer {
            Ok(Ok(seen)) => Check::passed(seen),
            Ok(Err(problem)) => Check::failed(problem),
            Err(_) if was_late => Check::failed(no_answer + ", twice in a row"),
            Err(_) => Check::unknown(no_answer),
        };
        Health::new(self.name, check)
    }
}

#[cfg(test)]
mod tests {
    use rig_model::CheckResult;

    use super::*;

    #[test]
    fn a_check_that_hangs_is_unknown_and_then_failed() {
        let probe: Probe = |_| loop {
            std::thread::park();
        };
        let mut checker = Checker::new("disk", probe);
        let results = [(); 2].map(|()| {
            checker.start(&Home::new("/state".into(), "/config".into()));
            checker.finish(Instant::now()).check.result
        });
        assert_eq!(results, [CheckResult::Unknown, CheckResult::Failed]);
    }
}
