//! The daemon's main thread. It sleeps until something changes, and waits for nothing slow.

use std::os::unix::fs::MetadataExt;
use std::os::unix::process::CommandExt;
use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use rig_core::{Loopback, read_events};
use rig_home::{Home, Lock};
use rig_host::process;
use rig_model::{Check, Env};
use rig_store::Store;

use crate::alerts::Couriers;
use crate::clock::Clock;
use crate::error::Error;
use crate::health::Health;
use crate::jobs::Task;
use crate::lookout::Lookout;
use crate::metrics::Board;
use crate::supervise::{Supervisor, Survey};
use crate::vitals::Vitals;
use crate::{environment, health, log, metrics, vitals};
use rig_core::DaemonConfig;

/// Also the longest time between two surveys.
pub(crate) const HEARTBEAT: Duration = Duration::from_secs(30);
const AFTER_FAILURE: Duration = Duration::from_secs(5);
const TRIAL_PATIENCE: Duration = Duration::from_secs(10);
/// Holds the pid of a daemon whose environment has been cleared.
const CLEARED_VARIABLE: &str = "RIG_DAEMON";

/// Supervises until it is told to stop, or its home is deleted.
pub fn run(home: &Home, caller: &Env, metrics: Option<Loopback>) -> Result<(), Error> {
    let pid = std::process::id().to_string();
    if caller.get(CLEARED_VARIABLE) != Some(&pid) {
        // Only an exec changes the variables that other processes see in this one.
        let program = std::env::current_exe().map_err(Error::system("find this program"))?;
        let mut command = environment::command(&program, &environment::of_daemon(home, caller));
        let failure = command.args(std::env::args_os().skip(1)).env(CLEARED_VARIABLE, pid).exec();
        return Err(Error::system("start the daemon")(failure));
    }
    home.create()?;
    let _lock =
        Lock::acquire(&home.lock(vitals::LOCK), Duration::ZERO)?.ok_or(Error::AlreadyRunning)?;
    log::start(home);
    Daemon::start(home, caller, metrics)
        .and_then(Daemon::serve)
        .inspect_err(|error| tracing::error!("{}", error.explained()))
}

struct Daemon<'a> {
    home: &'a Home,
    clock: Clock,
    lookout: Lookout,
    supervisor: Supervisor,
    couriers: Couriers,
    board: Arc<Board>,
    last_event: i64,
    vitals: Vitals,
    /// Which file the stable path led to when it was last tried.
    program: Option<(u64, i64)>,
    last_failure: Option<String>,
}

impl<'a> Daemon<'a> {
    fn start(home: &'a Home, caller: &Env, metrics: Option<Loopback>) -> Result<Self, Error> {
        let lookout = Lookout::new().map_err(Error::system("catch signals"))?;
        let last_event = Store::open(home)?.before_newest_events(None, 0)?;
        home.link_program()?;
        let (this, clock, board) = (process::current(), Clock::start(), Arc::new(Board::default()));
        // After an upgrade this same process has become the new binary, and has been through its start.
        let is_starting = Vitals::read(home).is_none_or(|vitals| vitals.process != this);
        if is_starting && let Err(error) = crate::open(home)?.take_login(caller) {
            // What stands in the way, such as a lost key, raises an alert at the first restore.
            tracing::warn!("seats keep the variables of the last login: {error}");
        }

        // Neither a mistake in the config nor a taken port may keep the team from coming back.
        let address = metrics.or_else(|| DaemonConfig::read(home).ok()?.metrics);
        let served = address.map(|address| metrics::serve(address, Arc::clone(&board)));
        let unserved = served.as_ref().and_then(|served| served.as_ref().err());
        let known = unserved.map(|error| Health::new("metrics", Check::failed(error.explained())));
        health::watch(home.clone(), clock, Arc::clone(&board), known)?;

        let version = env!("CARGO_PKG_VERSION").to_owned();
        tracing::info!(
            "rig {version} supervises {} as process {}",
            home.root().display(),
            this.pid
        );
        Ok(Self {
            home,
            clock,
            lookout,
            supervisor: Supervisor::new(is_starting),
            couriers: Couriers::start(home, clock)?,
            board,
            last_event,
            vitals: Vitals {
                process: this,
                version,
                heartbeat_at: Timestamp::now(),
                uptime_seconds: 0,
                metrics: served.and_then(Result::ok),
                health: Vec::new(),
            },
            program: program_file(home),
            last_failure: None,
        })
    }

    fn serve(mut self) -> Result<(), Error> {
        let (mut next_beat, mut next_survey) = (Duration::ZERO, Duration::ZERO);
        while self.home.root().exists() {
            let now = self.clock.now();
            if now >= next_beat {
                self.beat(now);
                next_beat = now + HEARTBEAT;
            }
            if now >= next_survey {
                self.lookout.glance(self.home);
                next_survey = self.survey_or_log(now, next_beat);
            }
            self.become_newer_binary();

            let timeout = self.clock.until(next_survey);
            let news = self.lookout.wait(self.home, timeout).map_err(Error::system("wait"))?;
            if news.must_stop {
                break;
            }
            let ended = self.supervisor.jobs.collect();
            for (_, took) in ended.iter().filter(|(task, _)| *task == Task::Restore) {
                self.board.figures().count_recovery(*took);
            }
            if news.is_nudged {
                next_beat = Duration::ZERO;
            }
            if news.of_seats || news.is_nudged || !ended.is_empty() {
                next_survey = Duration::ZERO;
            }
        }
        tracing::info!("stopping; the seats keep running");
        // Never released: an alert that went out after this would not be on record as sent.
        std::mem::forget(self.couriers.pause());
        Ok(())
    }

    fn beat(&mut self, now: Duration) {
        let mut figures = self.board.figures();
        figures.beat();
        self.vitals.health = figures.health.clone();
        drop(figures);
        (self.vitals.heartbeat_at, self.vitals.uptime_seconds) = (Timestamp::now(), now.as_secs());
        if let Err(error) = self.vitals.write(self.home) {
            tracing::warn!("{error}");
        }
    }

    /// Gives the time of the next survey, which is `latest` unless something is due before.
    fn survey_or_log(&mut self, now: Duration, latest: Duration) -> Duration {
        let surveyed = self.survey(now, latest);
        let failure = surveyed.as_ref().err().map(Error::explained);
        if let Some(failure) = failure.as_ref().filter(|_| failure != self.last_failure) {
            tracing::error!("cannot supervise: {failure}");
        }
        self.last_failure = failure;
        surveyed.unwrap_or(latest.min(now + AFTER_FAILURE))
    }

    fn survey(&mut self, now: Duration, next: Duration) -> Result<Duration, Error> {
        let rigs = crate::open(self.home)?;
        let snapshot_interval =
            DaemonConfig::read(self.home).unwrap_or_default().snapshot_interval();
        let mut survey = Survey { rigs: &rigs, now, snapshot_interval, next };
        let statuses = self.supervisor.survey(&mut survey);
        self.couriers.dispatch(rigs.store())?;
        for event in read_events(rigs.store(), None, &mut self.last_event)? {
            log::event(&event);
            self.board.figures().count(&event);
        }
        let gauges = metrics::Gauges::read(rigs.store(), &statuses?)?;
        self.board.figures().gauges = gauges;
        Ok(survey.next)
    }

    fn become_newer_binary(&mut self) {
        let program = program_file(self.home);
        if program.is_none() || program == self.program || !self.supervisor.jobs.is_idle() {
            return;
        }
        self.program = program;
        // One that is half copied, or broken, must not take the place of one that works.
        let mut trial = std::process::Command::new(self.home.program());
        trial.args(["daemon", "run", "--help"]);
        if !process::run_with_deadline(trial, &[], TRIAL_PATIENCE)
            .is_ok_and(|it| it.status.success())
        {
            return tracing::warn!("rig was replaced by a program that does not run; carrying on");
        }
        tracing::info!("rig was replaced; becoming the new one");
        let _paused = self.couriers.pause();
        let mut command = std::process::Command::new(self.home.program());
        let error = command.args(std::env::args_os().skip(1)).exec();
        tracing::warn!("cannot become the new rig: {error}");
    }
}

fn program_file(home: &Home) -> Option<(u64, i64)> {
    home.program().metadata().ok().map(|file| (file.ino(), file.ctime()))
}
