//! Learns an operation's crash points from a clean run, then kills at each in turn.

use std::collections::BTreeSet;

use rig_lab::{Run, eventually};

use crate::faults::trap::CrashTrap;
use crate::support::scripted::ScriptedTeam;

/// One run of an operation, with a kill at one point or at none.
pub(super) struct Trial<'a> {
    team: &'a ScriptedTeam,
    point: Option<&'a str>,
    passed: Vec<String>,
    has_killed: bool,
}

impl Trial<'_> {
    /// Runs the command that is being swept.
    pub(super) fn run(&mut self, arguments: &[&str]) -> Run {
        let run = self.run_on_broken_state(arguments);
        self.assert_sound_after(&run);
        run
    }

    /// Only the command is killed, for an operation whose result needs the seats to run on. A launcher
    /// that is still recording an earlier step may pass a point of its own meanwhile.
    pub(super) fn run_sparing_launchers(&mut self, arguments: &[&str]) {
        let trap = CrashTrap::set(self.team, None);
        let command = self.team.command(&[arguments, &["--json"]].concat());
        let run = command.env("RIG_CRASH_AT", self.point.unwrap_or_default()).run();
        self.passed = trap.passed();
        self.has_killed = run.code == 128 + 9;
        self.assert_sound_after(&run);
    }

    fn assert_sound_after(&self, run: &Run) {
        self.team.assert_sound();
        assert!(self.has_killed || run.code == 0, "{run}");
        if self.has_passed("up.attempt_recorded") {
            let is_cut_short = run.code > 128 && !self.has_passed("up.finished");
            let state = if is_cut_short { "interrupted" } else { "finished" };
            assert_eq!(self.team.attempts()[0]["state"], state, "{run}");
        }
    }

    /// Runs the swept command on state that is already damaged, so soundness is not checked.
    pub(super) fn run_on_broken_state(&mut self, arguments: &[&str]) -> Run {
        let trap = CrashTrap::set(self.team, self.point);
        let run = self.team.json(arguments);
        self.end(trap);
        run
    }

    /// Sweeps background work of a launcher, which `start` sets off.
    pub(super) fn watch(&mut self, start: impl FnOnce(), is_done: impl Fn() -> bool) {
        let trap = CrashTrap::set(self.team, self.point);
        start();
        eventually("the launcher is done, or dead", || trap.has_killed() || is_done());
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

    fn end(&mut self, trap: CrashTrap) {
        self.has_killed = trap.remove();
        self.passed = trap.passed();
    }
}

/// Makes a test of each operation, which must be killed at these points and maybe at more.
macro_rules! sweeps {
    ($($operation:ident: $points:expr,)+) => {
        pub(super) const SWEPT: &[&[&str]] = &[$(&$points),+];

        mod killed_at_each_point {
            $(#[test]
            fn $operation() {
                crate::faults::crash_points::sweep::sweep(super::$operation, &$points);
            })+
        }
    };
}
pub(super) use sweeps;

/// `operation` must leave the team running. It is killed at every point that it passes, and must
/// pass all of `sure`; others may depend on which process is quicker.
pub(super) fn sweep(operation: fn(&ScriptedTeam, &mut Trial<'_>), sure: &[&str]) {
    let team = ScriptedTeam::running();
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
