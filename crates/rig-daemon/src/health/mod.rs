//! Runs the health checks once a minute, and raises an alert when one starts to fail.

mod checker;
mod probes;
mod result;

use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use rig_core::DaemonCore;
use rig_home::Home;
use rig_model::CheckResult;
use rig_store::EventKind;

use self::checker::Checker;
use self::probes::PROBES;
pub use self::result::Health;
use crate::alerts::{Alert, Subject, TopicState};
use crate::clock::Clock;
use crate::error::Error;
use crate::seat_watcher::wake_main_loop;

const INTERVAL: Duration = Duration::from_secs(60);

/// The results of the last run of the checks. Clones share them.
#[derive(Clone, Default)]
pub(crate) struct LatestHealth(Arc<Mutex<Vec<Health>>>);

impl LatestHealth {
    pub(crate) fn get(&self) -> Vec<Health> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    fn replace(&self, results: Vec<Health>) -> Vec<Health> {
        std::mem::replace(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner), results)
    }
}

/// Starts a thread that keeps `latest` current. `startup_failure` is added to every run's results.
pub(crate) fn start(
    home: Home,
    clock: Clock,
    latest: LatestHealth,
    startup_failure: Option<Health>,
) -> Result<(), Error> {
    let mut checkers = PROBES.map(|(name, probe)| Checker::new(name, probe));
    let work = move || {
        loop {
            let (next_run, deadline) = (clock.now() + INTERVAL, Instant::now() + checker::TIMEOUT);
            checkers.iter_mut().for_each(|checker| checker.start(&home));
            let mut found: Vec<_> =
                checkers.iter_mut().map(|checker| checker.finish(deadline)).collect();
            found.extend(startup_failure.clone());
            let results = |all: &[Health]| all.iter().map(|it| it.check.result).collect::<Vec<_>>();
            let before = latest.replace(found.clone());
            if results(&before) != results(&found) {
                for failed in found.iter().filter(|health| health.has_failed()) {
                    tracing::warn!("the {} check failed: {}", failed.name, failed.check.detail);
                }
                wake_main_loop();
            }
            // This fails if the database does. The log and the heartbeat still show the failure.
            let _ = raise_alerts(&home, &found);
            std::thread::sleep(clock.until(next_run));
        }
    };
    std::thread::Builder::new().spawn(work).map(drop).map_err(Error::system("start a thread"))
}

fn raise_alerts(home: &Home, found: &[Health]) -> Result<(), Error> {
    let core = DaemonCore::open(home)?;
    for Health { name, check } in found {
        let alert = match check.result {
            CheckResult::Unknown => continue,
            CheckResult::Failed => {
                let detail = format!("the {name} check failed: {}", check.detail);
                Some(Alert {
                    reason: Some(name.clone()),
                    ..Alert::new(EventKind::HealthFailed, detail)
                })
            }
            _ => None,
        };
        Subject::Home.report(&core, &TopicState { topic: name, alert })?;
    }
    if core.store().unrouted_alerts()? > 0 {
        wake_main_loop();
    }
    Ok(())
}
