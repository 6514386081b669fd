//! The program in every pane. It starts the seat's runtime, keeps its record and brings it its
//! mail, and ends whatever it leaves behind. Nothing that goes wrong with those harms the runtime.

use std::io::{self, Write};
use std::os::unix::fs::MetadataExt;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use rig_home::{Home, Key, Lock, crash_point};
use rig_host::process::{self, Table};
use rig_host::{Signal, Waiter, Wake};
use rig_mail::{Courier, Recipient};
use rig_model::{Address, Env, Exit, Explain, Fault, LaunchId, SeatState};
use rig_store::{EventKind, NewEvent, Store};

use crate::follower::Follower;
use crate::hook::RUN_DIR_VARIABLE;
use crate::observer::{Observer, SharedObserver, WHILE_IDLE, WHILE_WORKING};
use crate::{Ending, LAUNCH_VARIABLE, LaunchFile, LiveStatus, RunDir};

/// How long the runtime has to save its state and go, once asked to.
const RUNTIME_GRACE: Duration = Duration::from_secs(4);
/// How long what it left behind has, first after SIGTERM and then after SIGKILL.
const LEFTOVER_GRACE: Duration = Duration::from_secs(1);
/// The last launcher may still be on its way out.
const LOCK_PATIENCE: Duration = Duration::from_secs(2);
const RETRY: Duration = Duration::from_secs(1);
/// What tmux sets in a pane, and the runtime needs to drive its terminal.
const PANE_VARIABLES: &[&str] =
    &["TERM", "TERM_PROGRAM", "TERM_PROGRAM_VERSION", "TMUX", "TMUX_PANE"];

/// The command of a seat's pane. Nothing in it is secret or long.
pub fn launcher_argv(home: &Home, address: &Address, launch: &LaunchId) -> Vec<String> {
    let text = |path: &Path| path.to_string_lossy().into_owned();
    vec![
        text(&home.program()),
        "__seat".to_owned(),
        text(RunDir::of(home, address).path()),
        launch.to_string(),
    ]
}

/// Runs until the seat has ended, and gives the exit status for its pane.
pub fn run_launcher(folder: &Path, id: &LaunchId) -> u8 {
    let folder = RunDir::at(folder);
    let ended = folder
        .launch()
        .filter(|launch| launch.record.id == *id)
        .ok_or_else(|| io::Error::other("its launch file is gone or was replaced"))
        .and_then(|launch| Launcher::run(&folder, &launch));
    match ended {
        Ok(Ending::Stopped) => 0,
        Ok(Ending::Exited(Exit::Code(code))) => code as u8,
        Ok(Ending::Exited(Exit::Signal(signal))) => 128 + signal as u8,
        Ok(Ending::NotStarted { detail, .. }) => complain(&detail),
        Err(error) => complain(&error.to_string()),
    }
}

fn complain(why: &str) -> u8 {
    let _ = writeln!(io::stderr(), "rig: the seat was not started: {why}");
    1
}

struct Launcher<'a> {
    folder: &'a RunDir,
    launch: &'a LaunchFile,
    waiter: Waiter,
    courier: Courier<'a>,
    status: LiveStatus,
    published: Option<LiveStatus>,
    child_pid: u32,
    /// Which file the stable path led to when this process started.
    program: Option<(u64, i64)>,
}

/// What keeps the record of an agent's conversation.
struct Recording<'a, 'shared> {
    follower: Follower<'a>,
    observer: &'shared SharedObserver<'a>,
}

impl<'a> Launcher<'a> {
    fn run(folder: &'a RunDir, launch: &'a LaunchFile) -> io::Result<Ending> {
        let waiter = Waiter::with_signals()?;
        let _seat = Lock::acquire(&launch.home.seat_lock(&launch.address), LOCK_PATIENCE)
            .map_err(io::Error::other)?
            .ok_or_else(|| io::Error::other("it is running already"))?;
        process::become_subreaper()?;

        let this = process::current();
        // After an upgrade this same process has become the new binary, and still has its child.
        let status =
            folder.status().filter(|status| status.launcher == this).unwrap_or(LiveStatus {
                launch: launch.record.id.clone(),
                launcher: this,
                child: None,
                runtime: None,
                token: None,
                unsaved_occupant: None,
                state: SeatState::Starting,
                last_error: None,
                trouble: None,
                ending: None,
            });
        let child_pid = status.child.as_ref().map_or(0, |child| child.pid);
        let program = program_file(&launch.home);
        let mut courier = Courier::new(Recipient {
            home: &launch.home,
            address: &launch.address,
            launch: &launch.record,
            run_dir: folder.path(),
        });
        if status.child.is_some() {
            courier.expect_mail();
        }
        let mut launcher =
            Self { folder, launch, waiter, courier, status, published: None, child_pid, program };

        let ending = match launcher.start() {
            Ok(None) => launcher.supervise(None),
            Ok(Some((follower, observer))) => launcher.supervise_agent(follower, observer)?,
            Err((fault, detail)) => Ending::NotStarted { fault, detail },
        };
        launcher.status.ending = Some(ending.clone());
        launcher.publish();
        if let Ending::Exited(exit) = ending {
            launcher.journal(exit);
        }
        Ok(ending)
    }

    /// Gives what keeps the record of a seat that has a conversation.
    fn start(&mut self) -> Result<Option<(Follower<'a>, Observer<'a>)>, (Fault, String)> {
        let LaunchFile { home, record, argv, env, .. } = self.launch;
        let env = Key::load(home).and_then(|key| key.open::<Env>(env));
        let recording = |env: &Env| {
            Follower::new(self.launch, self.folder, env, &self.status).zip(Observer::new(
                self.launch,
                self.folder,
                env,
                &self.status,
            ))
        };
        if self.status.child.is_some() {
            return Ok(recording(&env.unwrap_or_default()));
        }
        let failure =
            |error: &dyn Explain| (Fault::LaunchError, format!("{error}. {}", error.hint()));
        let env = env.map_err(|error| failure(&error))?;
        let mut recording = recording(&env);
        if let Some((follower, observer)) = &mut recording {
            if !follower.has_claim() {
                return Err((
                    Fault::LaunchRefused,
                    "another seat has just opened its conversation".to_owned(),
                ));
            }
            // No agent runs without room to note its turns.
            observer.write_log().map_err(|error| failure(&error))?;
        }
        if !record.cwd.is_dir() {
            return Err((
                Fault::FolderMissing,
                format!("its folder {} does not exist", record.cwd.display()),
            ));
        }
        let (program, arguments) =
            argv.split_first().ok_or((Fault::LaunchError, "it has no command".to_owned()))?;
        let mut command = Command::new(program);
        command.args(arguments).current_dir(&record.cwd).env_clear();
        command
            .envs(PANE_VARIABLES.iter().filter_map(|name| Some((name, std::env::var_os(name)?))))
            .envs(&env.0);
        command
            .env("PWD", &record.cwd)
            .env(LAUNCH_VARIABLE, record.id.as_str())
            .env(RUN_DIR_VARIABLE, self.folder.path());
        self.child_pid = process::spawn_foreground(command).map_err(|error| {
            let fault = if error.kind() == io::ErrorKind::NotFound {
                Fault::ProgramMissing
            } else {
                Fault::LaunchError
            };
            (fault, format!("cannot run {program}: {error}"))
        })?;
        crash_point("launcher.spawned");
        self.status.child = process::identify(self.child_pid);
        match &mut recording {
            Some((_, observer)) => observer.set_child(self.status.child.clone()),
            None => {
                (self.status.runtime, self.status.state) =
                    (self.status.child.clone(), SeatState::Idle);
            }
        }
        self.publish();
        Ok(recording)
    }

    fn supervise_agent(
        &mut self,
        follower: Follower<'a>,
        observer: Observer<'a>,
    ) -> io::Result<Ending> {
        let (bell, (observer, waiter)) = (self.waiter.bell()?, SharedObserver::new(observer)?);
        Ok(std::thread::scope(|scope| {
            scope.spawn(|| observer.run(waiter, &bell));
            self.supervise(Some(Recording { follower, observer: &observer }))
        }))
    }

    fn supervise(&mut self, mut recording: Option<Recording<'a, '_>>) -> Ending {
        let (mut follow_at, mut deliver_at) = (Some(Instant::now()), Some(Instant::now()));
        let is_due = |at: Option<Instant>| at.is_some_and(|at| at <= Instant::now());
        let observer = recording.as_ref().map(|recording| recording.observer);
        let ending = loop {
            if let Some(exit) = self.child_exit(observer) {
                if let Some(observer) = observer {
                    observer.stop();
                    observer.lock().look_last(false);
                }
                break Ending::Exited(exit);
            }
            if is_due(follow_at) {
                follow_at = recording.as_mut().map(|it| self.follow(it)).map(after);
            }
            if is_due(deliver_at) {
                deliver_at = self.deliver(observer).map(after);
            }
            self.publish();
            let retry_at = (self.published.as_ref() != Some(&self.status)).then(|| after(RETRY));
            let next = follow_at.into_iter().chain(deliver_at).chain(retry_at).min();
            let patience = next.map(|at| at.saturating_duration_since(Instant::now()));
            let Wake { signals, changed } = self.waiter.wait(patience).unwrap_or_default();
            // Not for SIGCHLD: each call to tmux ends in one, and would bring on the next call.
            if changed || signals.contains(&Signal::Nudge) {
                (follow_at, deliver_at) = (Some(Instant::now()), Some(Instant::now()));
            }
            if signals.iter().any(|signal| matches!(signal, Signal::Terminate | Signal::Hangup)) {
                if let Some(Recording { follower, observer }) = &mut recording {
                    observer.stop();
                    observer.lock().look_last(true);
                    follower.before_stop(&self.status);
                }
                self.stop_child();
                break Ending::Stopped;
            }
        };
        // First, since a shutdown may not leave time for the rest.
        if let Some(Recording { follower, observer }) = &mut recording {
            if matches!(ending, Ending::Stopped | Ending::Exited(Exit::Code(0))) {
                observer.lock().see_orderly_end();
            }
            follower.finish(observer);
        }
        crash_point("launcher.finished");
        self.end_leftovers();
        ending
    }

    /// One round of recording. Gives how long to wait if nothing changes.
    fn follow(&mut self, Recording { follower, observer }: &mut Recording<'a, '_>) -> Duration {
        let sighting = follower.catch_up(observer);
        self.status.runtime.clone_from(&sighting.runtime);
        self.status.token.clone_from(&sighting.token);
        (self.status.state, self.status.unsaved_occupant) = (sighting.state, None);
        self.publish();
        let kept = follower.keep_record(observer, &sighting, &self.status);
        if kept.as_ref().is_err_and(|error| error.code() == "database_newer") {
            self.become_newer_binary(Some(observer));
        }
        follower.aim(observer);
        self.status.last_error = follower.last_error();
        self.status.trouble = kept.err().map(|error| error.to_string()).or(sighting.trouble);
        self.publish();
        let is_settled = self.status.trouble.is_none() && observer.lock().unconfirmed().is_empty();
        if sighting.state == SeatState::Idle && is_settled { WHILE_IDLE } else { WHILE_WORKING }
    }

    /// One round of delivery. Gives how long to wait if any mail is left.
    fn deliver(&mut self, observer: Option<&SharedObserver<'_>>) -> Option<Duration> {
        if self.folder.take_nudge() {
            self.courier.expect_mail();
        }
        let (child, runtime) = (self.status.child.as_ref()?, self.status.runtime.as_ref());
        let next = self.courier.round(child, runtime, self.status.token.as_ref());
        for sender in self.courier.take_senders_to_wake() {
            RunDir::of(&self.launch.home, &sender).nudge();
        }
        next.unwrap_or_else(|error| {
            tracing::warn!(%error, "mail is not going out");
            if error.code() == "database_newer" {
                self.become_newer_binary(observer);
            }
            Some(RETRY)
        })
    }

    fn become_newer_binary(&self, observer: Option<&SharedObserver<'_>>) {
        let _between_looks = observer.map(SharedObserver::lock);
        let LaunchFile { home, address, record, .. } = self.launch;
        if program_file(home) != self.program {
            let argv = launcher_argv(home, address, &record.id);
            let error = Command::new(&argv[0]).args(&argv[1..]).exec();
            tracing::warn!(%error, "cannot become the newer rig");
        }
    }

    fn child_exit(&self, observer: Option<&SharedObserver<'_>>) -> Option<Exit> {
        // Reaping would take the exit of the observer's call to tmux from under it.
        let _between_looks = observer.map(SharedObserver::lock);
        process::reap()
            .exits
            .into_iter()
            .find_map(|(pid, exit)| (pid == self.child_pid).then_some(exit))
    }

    fn stop_child(&mut self) {
        // An interactive shell ignores SIGTERM.
        let signal =
            if self.launch.is_interactive_shell { Signal::Hangup } else { Signal::Terminate };
        let mut targets: Vec<_> =
            self.status.runtime.iter().chain(&self.status.child).cloned().collect();
        targets.dedup();
        process::signal_all(&targets, signal);
        process::wait_until_gone(&targets, RUNTIME_GRACE);
    }

    /// As the subreaper, this process inherits every orphan: no children means no descendants.
    fn end_leftovers(&self) {
        let mut signal = Signal::Terminate;
        let give_up = Instant::now() + LEFTOVER_GRACE * 3;
        while process::reap().has_children && Instant::now() < give_up {
            let Ok(table) = Table::scan() else { return };
            let left: Vec<_> = table
                .descendants(&self.status.launcher)
                .iter()
                .map(|entry| entry.id.clone())
                .collect();
            process::signal_all(&left, signal);
            process::wait_until_gone(&left, LEFTOVER_GRACE);
            signal = Signal::Kill;
        }
    }

    /// A write that fails, as on a full disk, is tried again in the next round.
    fn publish(&mut self) {
        if self.published.as_ref() != Some(&self.status)
            && self.folder.set_status(&self.status).is_ok()
        {
            self.published = Some(self.status.clone());
        }
    }

    fn journal(&self, exit: Exit) {
        let (reason, detail) =
            (if exit == Exit::Code(0) { "clean" } else { "crashed" }, exit.to_string());
        let event =
            NewEvent::of_seat(EventKind::SeatExited, &self.launch.address, Some(reason), &detail);
        if let Err(error) =
            Store::open_existing(&self.launch.home).and_then(|store| store.journal(event))
        {
            tracing::warn!(%error, "the exit is not in the journal");
        }
    }
}

fn after(pause: Duration) -> Instant {
    Instant::now() + pause
}

fn program_file(home: &Home) -> Option<(u64, i64)> {
    home.program().metadata().ok().map(|file| (file.ino(), file.ctime()))
}
