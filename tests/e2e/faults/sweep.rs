//! Learns an operation's crash points from a clean run, then kills at each in turn.

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;

use rig_lab::{Lab, Run, eventually, eventually_some, files_under, is_alive};

use super::team::{Team, lines_of};
use super::{checkout, operations, teamwork, upkeep};

/// The folder through which every process of a lab is told where to die.
pub(super) struct Trap {
    folder: PathBuf,
    point: Option<String>,
}

impl Trap {
    pub(super) fn set(lab: &Lab, point: Option<&str>) -> Self {
        let folder = lab.rig_home().with_extension("crash");
        fs::create_dir_all(&folder).unwrap();
        for name in ["passed"].into_iter().chain(point) {
            fs::write(folder.join(name), "").unwrap();
        }
        Self { folder, point: point.map(str::to_owned) }
    }

    pub(super) fn has_sprung(&self) -> bool {
        self.point.as_ref().is_some_and(|point| !self.folder.join(point).exists())
    }

    pub(super) fn passed(&self) -> Vec<String> {
        lines_of(&self.folder.join("passed"))
    }

    /// Tells whether a process was killed. It is gone by then.
    pub(super) fn lift(&self) -> bool {
        let has_sprung =
            self.point.as_ref().is_some_and(|it| fs::remove_file(self.folder.join(it)).is_err());
        if has_sprung {
            let note = self.folder.join("victim");
            let victim = eventually_some("it is struck", || lines_of(&note).pop()?.parse().ok());
            eventually("it is gone", || !is_alive(victim));
            fs::remove_file(note).unwrap();
        }
        has_sprung
    }
}

/// One run of an operation, with a kill at one point or at none.
pub(super) struct Trial<'a> {
    team: &'a Team,
    point: Option<&'a str>,
    passed: Vec<String>,
    has_killed: bool,
}

impl Trial<'_> {
    /// Runs the command that is being swept.
    pub(super) fn run(&mut self, arguments: &[&str]) -> Run {
        let run = self.run_on_broken_state(arguments);
        self.team.assert_sound();
        assert!(self.has_killed || run.code == 0, "{run}");
        if self.has_passed("up.attempt_recorded") {
            let is_cut_short = run.code > 128 && !self.has_passed("up.finished");
            let state = if is_cut_short { "interrupted" } else { "finished" };
            assert_eq!(self.team.attempts()[0]["state"], state, "{run}");
        }
        run
    }

    /// Where the state is not sound beforehand, and need not be straight after a kill.
    pub(super) fn run_on_broken_state(&mut self, arguments: &[&str]) -> Run {
        let trap = Trap::set(self.team, self.point);
        let run = self.team.json(arguments);
        self.end(trap);
        run
    }

    /// For work that a launcher does in its own time, once `start` has given it cause.
    pub(super) fn watch(&mut self, start: impl FnOnce(), is_done: impl Fn() -> bool) {
        let trap = Trap::set(self.team, self.point);
        start();
        eventually("the launcher is done, or dead", || trap.has_sprung() || is_done());
        self.end(trap);
        self.team.assert_sound();
    }

    /// For a command that leaves the rest of its work to a launcher.
    pub(super) fn run_and_watch(&mut self, arguments: &[&str], is_done: impl Fn() -> bool) {
        let team = self.team;
        self.watch(|| drop(team.json(arguments)), is_done);
    }

    pub(super) fn has_passed(&self, point: &str) -> bool {
        self.passed.iter().any(|it| it == point)
    }

    fn end(&mut self, trap: Trap) {
        (self.has_killed, self.passed) = (trap.lift(), trap.passed());
    }
}

/// Makes a test of each operation, which must be killed at these points and maybe at more.
macro_rules! sweeps {
    ($($operation:ident: $points:expr,)+) => {
        pub(super) const SWEPT: &[&[&str]] = &[$(&$points),+];

        mod killed_at_each_point {
            $(#[test]
            fn $operation() {
                crate::faults::sweep::sweep(super::$operation, &$points);
            })+
        }
    };
}
pub(super) use sweeps;

/// `operation` must leave the team running. It is killed at every point that it passes, and must
/// pass all of `sure`; others may depend on which process is quicker.
pub(super) fn sweep(operation: fn(&Team, &mut Trial<'_>), sure: &[&str]) {
    let team = Team::running();
    let attempt = |point: Option<&str>| {
        println!("---- killing at {point:?}");
        let mut trial = Trial { team: &team, point, passed: Vec::new(), has_killed: false };
        operation(&team, &mut trial);
        (trial.passed, trial.has_killed)
    };
    let mut points: BTreeSet<String> = attempt(None).0.into_iter().collect();
    points.extend(sure.iter().map(|point| point.to_string()));
    for point in &points {
        let (_, has_killed) = attempt(Some(point));
        assert!(has_killed || !sure.contains(&point.as_str()), "{point} was never reached");
    }
    team.assert_nothing_was_lost();
}

/// A point counts if it is listed in a `sweeps!`, or named by a test that uses `RIG_CRASH_AT`.
#[test]
fn every_crash_point_in_the_sources_is_swept() {
    let sources = |folder: &str| {
        let mut files = files_under(&checkout().join(folder));
        files.retain(|file| file.extension().is_some_and(|it| it == "rs"));
        files.retain(|file| !file.parent().unwrap().ends_with("e2e/faults"));
        files.into_iter().map(|file| fs::read_to_string(file).unwrap())
    };
    let product: String = sources("crates").collect();
    let calls = product.split("crash_point(\"").skip(1);
    let marked: BTreeSet<_> = calls.map(|rest| rest.split('"').next().unwrap()).collect();
    let listed = [operations::SWEPT, teamwork::SWEPT, upkeep::SWEPT].concat().concat();
    assert!(listed.iter().all(|point| marked.contains(point)), "{listed:?} against {marked:?}");

    let others: String = sources("tests/e2e").filter(|it| it.contains("RIG_CRASH_AT")).collect();
    let is_swept = |point: &&str| listed.contains(point) || others.contains(&format!("{point:?}"));
    let unswept: Vec<_> = marked.into_iter().filter(|point| !is_swept(point)).collect();
    assert!(unswept.is_empty(), "no test kills at {unswept:?}");
}
