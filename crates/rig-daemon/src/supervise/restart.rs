//! Decides whether and when a dead seat comes back. Never calls tmux, the clock or the store.

use std::time::Duration;

use rig_model::Restart;
use rig_store::supervision::{Cause, Death, Phase, Streak, Withheld};

const FIRST_DELAY: Duration = Duration::from_secs(1);
const LONGEST_DELAY: Duration = Duration::from_secs(60);
/// A seat that has run this long is no longer in a crash loop.
const STABLE: Duration = Duration::from_secs(60);
const MOST_RESTARTS: u32 = 8;
/// Seats that died together are due a moment apart, and should share one attempt.
const TOGETHER: Duration = Duration::from_millis(150);

#[derive(Debug, Clone)]
pub(super) enum Sight {
    Running,
    /// On purpose.
    Stopped,
    /// Its state is unknown, or something else is changing it.
    Unclear,
    Dead(Dead),
}

#[derive(Debug, Clone)]
pub(super) struct Dead {
    pub death: Death,
    pub end: End,
    pub policy: Restart,
    /// A reboot leaves no pane, whatever the seat's last exit status was.
    pub has_pane: bool,
    pub awaits_decision: bool,
    pub would_start_fresh: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum End {
    ByPerson,
    /// A terminal's command ended with status 0.
    Finished,
    /// Its pane was last opened as a shell to mend it in.
    Shell,
    Crashed,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Move {
    Stay,
    /// Nothing is to be done before this time.
    Wait(Duration),
    Forget,
    Schedule(Cause, Streak),
    Withhold(Withheld, Streak),
    Restart(Cause, Streak),
}

/// The part of a seat's streak that starts anew with the daemon.
#[derive(Debug, Default)]
pub(super) struct Tracker {
    /// Whether the seat was there when the daemon started, and has not been seen clearly since.
    pub is_inherited: bool,
    waiting_since: Option<Duration>,
    running_since: Option<Duration>,
}

/// How long to wait before the restart of this number, counted from 1.
pub(super) fn delay(restart: u32) -> Duration {
    (FIRST_DELAY * 2u32.saturating_pow(restart.saturating_sub(1))).min(LONGEST_DELAY)
}

impl Tracker {
    pub(super) fn inherited() -> Self {
        Self { is_inherited: true, ..Self::default() }
    }

    pub(super) fn step(&mut self, sight: &Sight, streak: Option<&Streak>, now: Duration) -> Move {
        let next = match (sight, streak) {
            (Sight::Unclear, _) => return Move::Stay,
            (Sight::Dead(dead), _) => self.for_dead(dead, streak, now),
            (_, None) => Move::Stay,
            (Sight::Running, Some(Streak { phase: Phase::Restarted, restarts: 1.., .. })) => {
                let stable = *self.running_since.get_or_insert(now) + STABLE;
                if now < stable { Move::Wait(stable) } else { Move::Forget }
            }
            (_, Some(_)) => Move::Forget,
        };
        self.is_inherited = false;
        if !matches!(next, Move::Stay | Move::Wait(_)) {
            self.waiting_since = matches!(next, Move::Schedule(..)).then_some(now);
            self.running_since = None;
        }
        next
    }

    fn for_dead(&mut self, dead: &Dead, streak: Option<&Streak>, now: Duration) -> Move {
        let streak = streak.filter(|streak| streak.death.boot == dead.death.boot);
        if self.is_inherited && is_for_start(dead, streak) {
            return Move::Restart(Cause::Start, dead.streak(0, Phase::Restarted));
        }
        match streak {
            Some(Streak { phase: Phase::Restarted, restarts, .. }) => judge(dead, *restarts),
            Some(Streak { phase: Phase::Waiting(cause), restarts, death })
                if *death == dead.death =>
            {
                let due = *self.waiting_since.get_or_insert(now) + delay(*restarts);
                if now + TOGETHER < due {
                    return Move::Wait(due);
                }
                Move::Restart(*cause, dead.streak(*restarts, Phase::Restarted))
            }
            Some(streak) if streak.death == dead.death => Move::Stay,
            // A person has had a go at it since.
            _ => judge(dead, 0),
        }
    }
}

impl Dead {
    fn streak(&self, restarts: u32, phase: Phase) -> Streak {
        Streak { restarts, phase, death: self.death.clone() }
    }
}

/// Whether a seat that the daemon finds dead is restored at once, as by `rig start`.
fn is_for_start(dead: &Dead, streak: Option<&Streak>) -> bool {
    let is_in_backoff = streak.is_some_and(|streak| match streak.phase {
        Phase::Left(why) => why == Withheld::CrashLoop,
        Phase::Waiting(_) | Phase::Restarted => streak.restarts > 0,
    });
    let is_meant = dead.has_pane && (dead.end != End::Crashed || dead.policy == Restart::Never);
    !is_in_backoff && !is_meant
}

fn judge(dead: &Dead, restarts: u32) -> Move {
    let withhold = |why| Move::Withhold(why, dead.streak(restarts, Phase::Left(why)));
    let schedule =
        |cause, restart| Move::Schedule(cause, dead.streak(restart, Phase::Waiting(cause)));
    match (dead.end, dead.policy) {
        (End::Shell, _) => withhold(Withheld::Shell),
        // A command that keeps ending well is slowed down, and never given up on.
        (End::Finished, Restart::Always) => {
            schedule(Cause::Finished, (restarts + 1).min(MOST_RESTARTS - 1))
        }
        (End::ByPerson | End::Finished, _) => withhold(Withheld::CleanExit),
        (_, Restart::Never) => withhold(Withheld::Never),
        _ if dead.awaits_decision => withhold(Withheld::AwaitingDecision),
        _ if dead.would_start_fresh => withhold(Withheld::WouldStartFresh),
        _ if restarts >= MOST_RESTARTS => withhold(Withheld::CrashLoop),
        _ => schedule(Cause::Crash, restarts + 1),
    }
}

#[cfg(test)]
mod tests {
    use rig_model::AttemptId;

    use super::*;

    /// A seat and its stored streak, on a clock that moves only when it is told to.
    #[derive(Default)]
    struct Bench {
        tracker: Tracker,
        streak: Option<Streak>,
        now: Duration,
    }

    impl Bench {
        fn see(&mut self, sight: &Sight) -> Move {
            let next = self.tracker.step(sight, self.streak.as_ref(), self.now);
            match next.clone() {
                Move::Schedule(_, it) | Move::Withhold(_, it) | Move::Restart(_, it) => {
                    self.streak = Some(it)
                }
                Move::Forget => self.streak = None,
                Move::Wait(until) => self.now = until,
                Move::Stay => {}
            }
            next
        }

        /// The seconds until it is restarted, or why it is not.
        fn after(&mut self, dead: &Dead) -> Result<u64, Withheld> {
            let died = self.now;
            loop {
                match self.see(&Sight::Dead(dead.clone())) {
                    Move::Restart(..) => return Ok((self.now - died).as_secs()),
                    Move::Schedule(..) | Move::Wait(_) => {}
                    _ => match self.streak.as_ref().unwrap().phase {
                        Phase::Left(why) => return Err(why),
                        phase => panic!("stuck in {phase:?}"),
                    },
                }
            }
        }

        fn restart_daemon(&mut self) {
            (self.tracker, self.now) = (Tracker::inherited(), Duration::ZERO);
        }
    }

    fn crashed() -> Dead {
        Dead {
            death: Death { boot: "first".into(), launch: None, attempt: None },
            end: End::Crashed,
            policy: Restart::OnFailure,
            has_pane: true,
            awaits_decision: false,
            would_start_fresh: false,
        }
    }

    fn rebooted(mut dead: Dead) -> Dead {
        (dead.death.boot, dead.has_pane) = ("second".into(), false);
        dead
    }

    #[test]
    fn a_seat_that_exits_at_once_waits_twice_as_long_each_time_and_is_given_up_on() {
        let mut bench = Bench::default();
        let waits: Vec<_> = std::iter::from_fn(|| bench.after(&crashed()).ok()).take(20).collect();
        assert_eq!(waits, [1, 2, 4, 8, 16, 32, 60, 60]);

        bench.restart_daemon();
        assert_eq!(bench.after(&crashed()), Err(Withheld::CrashLoop));
        let mut tried_by_hand = crashed();
        tried_by_hand.death.attempt = Some(AttemptId(99));
        assert_eq!(bench.after(&tried_by_hand), Ok(1));
    }

    #[test]
    fn backoff_survives_the_daemon_and_brief_running_but_not_stable_running_or_a_reboot() {
        let mut bench = Bench::default();
        assert_eq!([(); 2].map(|()| bench.after(&crashed())), [Ok(1), Ok(2)]);
        bench.restart_daemon();
        assert_eq!(bench.after(&crashed()), Ok(4));

        let back = bench.now;
        assert_eq!(bench.see(&Sight::Running), Move::Wait(back + STABLE));
        bench.now = back + STABLE / 2;
        assert_eq!(bench.after(&crashed()), Ok(8));

        bench.see(&Sight::Running);
        assert_eq!(bench.see(&Sight::Running), Move::Forget);
        assert_eq!(bench.after(&crashed()), Ok(1));
        bench.restart_daemon();
        assert_eq!(bench.after(&rebooted(crashed())), Ok(0));
    }

    #[test]
    fn a_due_restart_waits_while_the_seat_is_unknown_and_is_dropped_by_down() {
        let mut bench = Bench::default();
        bench.see(&Sight::Dead(crashed()));
        bench.now += LONGEST_DELAY;
        assert_eq!(bench.see(&Sight::Unclear), Move::Stay);
        assert_eq!(bench.see(&Sight::Stopped), Move::Forget);
    }

    #[test]
    fn what_supervision_leaves_alone_comes_back_after_a_reboot() {
        let always = Dead { policy: Restart::Always, ..crashed() };
        for (dead, why, outlasts_the_daemon) in [
            (Dead { end: End::ByPerson, ..always.clone() }, Withheld::CleanExit, true),
            (Dead { end: End::Shell, ..always.clone() }, Withheld::Shell, true),
            (Dead { end: End::Finished, ..crashed() }, Withheld::CleanExit, true),
            (Dead { policy: Restart::Never, ..crashed() }, Withheld::Never, true),
            (Dead { awaits_decision: true, ..always.clone() }, Withheld::AwaitingDecision, false),
            (Dead { would_start_fresh: true, ..always }, Withheld::WouldStartFresh, false),
        ] {
            let mut bench = Bench::default();
            assert_eq!(bench.after(&dead), Err(why));
            assert_eq!(bench.see(&Sight::Dead(dead.clone())), Move::Stay);
            bench.restart_daemon();
            assert_eq!(bench.after(&dead), if outlasts_the_daemon { Err(why) } else { Ok(0) });
            bench.restart_daemon();
            assert_eq!(bench.after(&rebooted(dead)), Ok(0));
        }
    }

    #[test]
    fn always_runs_a_finished_command_again_for_ever() {
        let (mut bench, mut finished) = (Bench::default(), crashed());
        (finished.end, finished.policy) = (End::Finished, Restart::Always);
        let waits: Vec<_> = (0..12).map(|_| bench.after(&finished).unwrap()).collect();
        assert_eq!(waits, [1, 2, 4, 8, 16, 32, 60, 60, 60, 60, 60, 60]);
    }
}
