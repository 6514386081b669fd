//! Checks, once a minute, what a restore would need. A check that hangs holds up nothing else.

use std::collections::{BTreeMap, BTreeSet};
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::sync::{Arc, Mutex, PoisonError, mpsc};
use std::time::{Duration, Instant};

use rig_core::{AlertSettings, NeededRuntime};
use rig_home::Home;
use rig_host::Tmux;
use rig_model::{Check, CheckResult};
use rig_store::EventKind;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::alerts::{Concern, Subject, Trouble};
use crate::clock::Clock;
use crate::error::Error;
use crate::lookout;
use crate::metrics::Board;
use rig_core::DaemonConfig;

const INTERVAL: Duration = Duration::from_secs(60);
const DEADLINE: Duration = Duration::from_secs(3);
const LEAST_FREE_BYTES: u64 = 200_000_000;

/// Gives what it saw, or what is wrong.
type Probe = fn(&Home) -> Result<String, String>;

const PROBES: [(&str, Probe); 5] = [
    ("tmux", tmux),
    ("database", |home| database(home).map_err(|error| error.explained())),
    ("disk", disk),
    ("runtimes", runtimes),
    ("config", |home| config(home).map_err(|error| error.explained())),
];

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Health {
    /// An open set of words.
    pub name: String,
    #[serde(flatten)]
    pub check: Check,
}

impl Health {
    pub(crate) fn new(name: &str, check: Check) -> Self {
        Self { name: name.to_owned(), check }
    }

    pub(crate) fn has_failed(&self) -> bool {
        self.check.result == CheckResult::Failed
    }
}

/// Keeps the board's health current from a thread. `known` is a result that will not change.
pub(crate) fn watch(
    home: Home,
    clock: Clock,
    board: Arc<Board>,
    known: Option<Health>,
) -> Result<(), Error> {
    let mut checks =
        PROBES.map(|(name, probe)| Checker { name, probe, answer: None, is_late: false });
    let work = move || {
        loop {
            let (next, deadline) = (clock.now() + INTERVAL, Instant::now() + DEADLINE);
            checks.iter_mut().for_each(|check| check.ask(&home));
            let mut found: Vec<_> = checks.iter_mut().map(|check| check.hear(deadline)).collect();
            found.extend(known.clone());
            let results = |all: &[Health]| all.iter().map(|it| it.check.result).collect::<Vec<_>>();
            let before = std::mem::replace(&mut board.figures().health, found.clone());
            if results(&before) != results(&found) {
                for failed in found.iter().filter(|health| health.has_failed()) {
                    tracing::warn!("the {} check failed: {}", failed.name, failed.check.detail);
                }
                lookout::nudge();
            }
            // Where the database is what failed, the log and the vitals have to do.
            let _ = raise(&home, &found);
            std::thread::sleep(clock.until(next));
        }
    };
    std::thread::Builder::new().spawn(work).map(drop).map_err(Error::system("start a thread"))
}

fn raise(home: &Home, found: &[Health]) -> Result<(), Error> {
    let rigs = crate::open(home)?;
    for health in found.iter().filter(|it| it.check.result != CheckResult::Unknown) {
        let Health { name, check } = health;
        let trouble = health.has_failed().then(|| Trouble {
            reason: Some(name.clone()),
            ..Trouble::new(
                EventKind::HealthFailed,
                format!("the {name} check failed: {}", check.detail),
            )
        });
        Subject::Home.note(&rigs, &Concern { topic: name, trouble })?;
    }
    if rigs.store().unrouted_alerts()? > 0 {
        lookout::nudge();
    }
    Ok(())
}

struct Checker {
    name: &'static str,
    probe: Probe,
    /// Kept while its thread has not answered, so that one that hangs is not joined by more.
    answer: Option<Receiver<Result<String, String>>>,
    is_late: bool,
}

impl Checker {
    fn ask(&mut self, home: &Home) {
        if self.answer.as_ref().is_none_or(|it| it.try_recv() != Err(mpsc::TryRecvError::Empty)) {
            let ((sender, answer), home, probe) = (mpsc::channel(), home.clone(), self.probe);
            // A thread that cannot be started drops its sender, which is heard as no answer.
            let _ = std::thread::Builder::new().spawn(move || sender.send(probe(&home)));
            self.answer = Some(answer);
        }
    }

    /// One late answer may be a busy machine. Two in a row are a failure.
    fn hear(&mut self, deadline: Instant) -> Health {
        let left = deadline.saturating_duration_since(Instant::now());
        let answer =
            self.answer.as_ref().map_or(Err(RecvTimeoutError::Timeout), |it| it.recv_timeout(left));
        let was_late = std::mem::replace(&mut self.is_late, answer.is_err());
        let silence = format!("no answer within {} s", DEADLINE.as_secs());
        self.answer.take_if(|_| answer.is_ok());
        let check = match answer {
            Ok(Ok(seen)) => Check::passed(seen),
            Ok(Err(problem)) => Check::failed(problem),
            Err(_) if was_late => Check::failed(silence + ", twice in a row"),
            Err(_) => Check::unknown(silence),
        };
        Health::new(self.name, check)
    }
}

fn tmux(home: &Home) -> Result<String, String> {
    let panes = Tmux::new(home).survey().map_err(|error| error.to_string())?;
    Ok(rig_model::counted(panes.len(), "pane"))
}

fn database(home: &Home) -> Result<String, Error> {
    let store = rig_store::Store::open_existing(home)?;
    // Takes the write lock, and writes nothing.
    let seats = store.transaction(|| store.seats(None))?;
    Ok(rig_model::counted(seats.len(), "seat"))
}

fn disk(home: &Home) -> Result<String, String> {
    let free = rig_home::free_space(home.root()).map_err(|error| error.to_string())?;
    let seen = format!("{} MB free", free / 1_000_000);
    if free >= LEAST_FREE_BYTES { Ok(seen) } else { Err(format!("only {seen} for RIG_HOME")) }
}

fn config(home: &Home) -> Result<String, Error> {
    DaemonConfig::read(home)?;
    let mut settings = AlertSettings::read(home)?;
    for channel in settings.channels() {
        crate::open(home)?.unseal(&mut settings, channel)?;
    }
    Ok(rig_model::counted(settings.channels().len(), "alert channel"))
}

/// Finds each runtime as a restore would. A program is run only when its file is a new one.
fn runtimes(home: &Home) -> Result<String, String> {
    static VERSIONS: Mutex<BTreeMap<(u64, i64), String>> = Mutex::new(BTreeMap::new());
    let mut versions = VERSIONS.lock().unwrap_or_else(PoisonError::into_inner);
    let mut found = BTreeSet::new();
    for NeededRuntime { about, env, rig } in needed(home).map_err(|error| error.explained())? {
        let program =
            about.locate(&env, Path::new("/")).map_err(|error| format!("{rig}: {error}"))?;
        let file = std::fs::metadata(&program).map_err(|error| format!("{program}: {error}"))?;
        let identity = (file.ino(), file.ctime());
        let version =
            versions.get(&identity).cloned().map_or_else(|| about.installed_version(&env), Ok);
        let version = version.map_err(|problem| match crate::open(home) {
            Ok(rigs) => rigs.redact(Some(&rig), &problem),
            Err(error) => error.explained(),
        })?;
        found.insert(format!("{} {version}", about.program));
        versions.insert(identity, version);
    }
    Ok(if found.is_empty() { "none is needed".into() } else { Vec::from_iter(found).join(", ") })
}

fn needed(home: &Home) -> Result<Vec<NeededRuntime>, Error> {
    Ok(crate::open(home)?.needed_runtimes()?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_check_that_hangs_is_unknown_and_then_failed() {
        let probe: Probe = |_| loop {
            std::thread::park();
        };
        let mut checker = Checker { name: "disk", probe, answer: None, is_late: false };
        let results = [(); 2].map(|()| {
            checker.ask(&Home::new("/state".into(), "/config".into()));
            checker.hear(Instant::now()).check.result
        });
        assert_eq!(results, [CheckResult::Unknown, CheckResult::Failed]);
    }
}
