//! Decides whether and when a dead seat comes back. Never calls tmux, the clock or the store.

use std::time::Duration;

use rig_model::Restart;
use rig_store::supervision::{
    NoRestartReason, RestartCause, RestartPhase, RestartStreak, SeatDeath,
};

const FIRST_DELAY: Duration = Duration::from_secs(1);
const LONGEST_DELAY: Duration = Duration::from_secs(60);
/// A seat that has run this long is no longer in a crash loop.
const STABLE_AFTER: Duration = Duration::from_secs(60);
const MAX_RESTARTS: u32 = 8;
/// Seats that died together are due a moment apart, and should share one attempt.
const BATCH_WINDOW: Duration = Duration::from_millis(150);

#[derive(Debug, Clone)]
pub(super) enum SeatCondition {
    Running,
    /// It was stopped on purpose.
    Stopped,
    /// Its state is unknown, or something else is changing it.
    Unclear,
    Dead(DeadSeat),
}

#[derive(Debug, Clone)]
pub(super) struct DeadSeat {
    pub death: SeatDeath,
    pub exit: ExitKind,
    /// It never came up, since its runtime could not reach its service.
    pub is_offline: bool,
    pub was_launched_fresh: bool,
    pub policy: Restart,
    /// A reboot leaves no pane, whatever the seat's last exit status was.
    pub has_pane: bool,
    pub awaits_decision: bool,
    pub would_start_fresh: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum ExitKind {
    ByPerson,
    /// A terminal's command ended with status 0.
    Finished,
    /// Its pane last held a shell, which a person opened to repair the seat.
    Shell,
    Crashed,
}

/// What to do about a seat, and the streak to store for it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum RestartStep {
    DoNothing,
    /// Nothing is to be done before this time.
    Wait(Duration),
    ClearStreak,
    Schedule(RestartCause, RestartStreak),
    Withhold(NoRestartReason, RestartStreak),
    Restart(RestartCause, RestartStreak),
}

/// The part of a seat's restart state that is not stored, and starts anew with the daemon.
#[derive(Debug, Default)]
pub(super) struct RestartTracker {
    /// The seat existed when the daemon started, and every observation since has been `Unclear`.
    pub predates_daemon: bool,
    waiting_since: Option<Duration>,
    running_since: Option<Duration>,
}

/// How long to wait before the restart that this streak has scheduled.
pub(super) fn restart_delay(streak: &RestartStreak) -> Duration {
    let number = if streak.offline_tries > 0 { streak.offline_tries } else { streak.restarts };
    (FIRST_DELAY * 2u32.saturating_pow(number.saturating_sub(1))).min(LONGEST_DELAY)
}

impl RestartTracker {
    pub(super) fn at_daemon_start() -> Self {
        Self { predates_daemon: true, ..Self::default() }
    }

    pub(super) fn step(
        &mut self,
        condition: &SeatCondition,
        streak: Option<&RestartStreak>,
        now: Duration,
    ) -> RestartStep {
        let next = match (condition, streak) {
            (SeatCondition::Unclear, _) => return RestartStep::DoNothing,
            (SeatCondition::Dead(dead), _) => self.step_for_dead(dead, streak, now),
            (_, None) => RestartStep::DoNothing,
            (
                SeatCondition::Running,
                Some(RestartStreak { phase: RestartPhase::Restarted, restarts: 1.., .. }),
            ) => {
                let stable = *self.running_since.get_or_insert(now) + STABLE_AFTER;
                if now < stable { RestartStep::Wait(stable) } else { RestartStep::ClearStreak }
            }
            (_, Some(_)) => RestartStep::ClearStreak,
        };
        self.predates_daemon = false;
        if !matches!(next, RestartStep::DoNothing | RestartStep::Wait(_)) {
            self.waiting_since =
                if matches!(next, RestartStep::Schedule(..)) { Some(now) } else { None };
            self.running_since = None;
        }
        next
    }

    fn step_for_dead(
        &mut self,
        dead: &DeadSeat,
        streak: Option<&RestartStreak>,
        now: Duration,
    ) -> RestartStep {
        let streak = streak.filter(|streak| streak.death.boot == dead.death.boot);
        if self.predates_daemon && is_restored_at_start(dead, streak) {
            return RestartStep::Restart(
                RestartCause::Start,
                dead.streak(0, RestartPhase::Restarted),
            );
        }
        match streak {
            Some(streak @ RestartStreak { phase: RestartPhase::Restarted, .. }) => {
                step_after_death(dead, streak.restarts, streak.offline_tries)
            }
            Some(streak @ RestartStreak { phase: RestartPhase::Waiting(cause), death, .. })
                if *death == dead.death =>
            {
                let due = *self.waiting_since.get_or_insert(now) + restart_delay(streak);
                if now + BATCH_WINDOW < due {
                    return RestartStep::Wait(due);
                }
                let phase = RestartPhase::Restarted;
                RestartStep::Restart(*cause, RestartStreak { phase, ..streak.clone() })
            }
            Some(streak) if streak.death == dead.death => RestartStep::DoNothing,
            // This is a new death: a person has launched the seat since.
            _ => step_after_death(dead, 0, 0),
        }
    }
}

impl DeadSeat {
    fn streak(&self, restarts: u32, phase: RestartPhase) -> RestartStreak {
        RestartStreak { restarts, offline_tries: 0, phase, death: self.death.clone() }
    }

    /// Another try only finishes a start that was asked for, so the seat's policies do not forbid it.
    fn waits_for_network(&self) -> bool {
        self.is_offline && (self.was_launched_fresh || !self.would_start_fresh)
    }
}

/// Whether a seat that the daemon finds dead is restored at once, as by `rig start`.
fn is_restored_at_start(dead: &DeadSeat, streak: Option<&RestartStreak>) -> bool {
    let is_in_backoff = streak.is_some_and(|streak| match streak.phase {
        RestartPhase::Left(why) => why == NoRestartReason::CrashLoop,
        RestartPhase::Waiting(_) | RestartPhase::Restarted => streak.restarts > 0,
    });
    let stays_down =
        dead.has_pane && (dead.exit != ExitKind::Crashed || dead.policy == Restart::Never);
    !is_in_backoff && (!stays_down || dead.waits_for_network())
}

fn step_after_death(dead: &DeadSeat, restarts: u32, offline_tries: u32) -> RestartStep {
    let withhold = |why| RestartStep::Withhold(why, dead.streak(restarts, RestartPhase::Left(why)));
    let schedule = |cause, restart| {
        RestartStep::Schedule(cause, dead.streak(restart, RestartPhase::Waiting(cause)))
    };
    match (dead.exit, dead.policy) {
        (ExitKind::Shell, _) => withhold(NoRestartReason::Shell),
        _ if dead.waits_for_network() => {
            let streak = dead.streak(restarts, RestartPhase::Waiting(RestartCause::Offline));
            let offline_tries = offline_tries.saturating_add(1);
            RestartStep::Schedule(RestartCause::Offline, RestartStreak { offline_tries, ..streak })
        }
        // A command that keeps exiting with status 0 is slowed down, and never given up on.
        (ExitKind::Finished, Restart::Always) => {
            schedule(RestartCause::Finished, (restarts + 1).min(MAX_RESTARTS - 1))
        }
        (ExitKind::ByPerson | ExitKind::Finished, _) => withhold(NoRestartReason::CleanExit),
        (_, Restart::Never) => withhold(NoRestartReason::Never),
        _ if dead.awaits_decision => withhold(NoRestartReason::AwaitingDecision),
        _ if dead.would_start_fresh => withhold(NoRestartReason::WouldStartFresh),
        _ if restarts >= MAX_RESTARTS => withhold(NoRestartReason::CrashLoop),
        _ => schedule(RestartCause::Crash, restarts + 1),
    }
}

#[cfg(test)]
mod tests {
    use rig_model::AttemptId;

    use super::*;

    /// A seat and its stored streak, on a clock that moves only when it is told to.
    #[derive(Default)]
    struct Simulation {
        tracker: RestartTracker,
        streak: Option<RestartStreak>,
        now: Duration,
    }

    impl Simulation {
        fn step(&mut self, condition: &SeatCondition) -> RestartStep {
            let next = self.tracker.step(condition, self.streak.as_ref(), self.now);
            match next.clone() {
                RestartStep::Schedule(_, it)
                | RestartStep::Withhold(_, it)
                | RestartStep::Restart(_, it) => self.streak = Some(it),
                RestartStep::ClearStreak => self.streak = None,
                RestartStep::Wait(until) => self.now = until,
                RestartStep::DoNothing => {}
            }
            next
        }

        /// The seconds until it is restarted, or why it is not.
        fn after(&mut self, dead: &DeadSeat) -> Result<u64, NoRestartReason> {
            let died = self.now;
            loop {
                match self.step(&SeatCondition::Dead(dead.clone())) {
                    RestartStep::Restart(..) => return Ok((self.now - died).as_secs()),
                    RestartStep::Schedule(..) | RestartStep::Wait(_) => {}
                    _ => match self.streak.as_ref().unwrap().phase {
                        RestartPhase::Left(why) => return Err(why),
                        phase => panic!("stuck in {phase:?}"),
                    },
                }
            }
        }

        fn restart_daemon(&mut self) {
            self.tracker = RestartTracker::at_daemon_start();
            self.now = Duration::ZERO;
        }
    }

    fn crashed() -> DeadSeat {
        DeadSeat {
            death: SeatDeath { boot: "first".into(), launch: None, attempt: None },
            exit: ExitKind::Crashed,
            is_offline: false,
            was_launched_fresh: false,
            policy: Restart::OnFailure,
            has_pane: true,
            awaits_decision: false,
            would_start_fresh: false,
        }
    }

    fn rebooted(mut dead: DeadSeat) -> DeadSeat {
        (dead.death.boot, dead.has_pane) = ("second".into(), false);
        dead
    }

    #[test]
    fn a_seat_that_exits_at_once_waits_twice_as_long_each_time_and_is_given_up_on() {
        let mut sim = Simulation::default();
        let waits: Vec<_> = std::iter::from_fn(|| sim.after(&crashed()).ok()).take(20).collect();
        assert_eq!(waits, [1, 2, 4, 8, 16, 32, 60, 60]);

        sim.restart_daemon();
        assert_eq!(sim.after(&crashed()), Err(NoRestartReason::CrashLoop));
        let mut tried_by_hand = crashed();
        tried_by_hand.death.attempt = Some(AttemptId(99));
        assert_eq!(sim.after(&tried_by_hand), Ok(1));
    }

    #[test]
    fn backoff_survives_the_daemon_and_brief_running_but_not_stable_running_or_a_reboot() {
        let mut sim = Simulation::default();
        assert_eq!([(); 2].map(|()| sim.after(&crashed())), [Ok(1), Ok(2)]);
        sim.restart_daemon();
        assert_eq!(sim.after(&crashed()), Ok(4));

        let back = sim.now;
        assert_eq!(sim.step(&SeatCondition::Running), RestartStep::Wait(back + STABLE_AFTER));
        sim.now = back + STABLE_AFTER / 2;
        assert_eq!(sim.after(&crashed()), Ok(8));

        sim.step(&SeatCondition::Running);
        assert_eq!(sim.step(&SeatCondition::Running), RestartStep::ClearStreak);
        assert_eq!(sim.after(&crashed()), Ok(1));
        sim.restart_daemon();
        assert_eq!(sim.after(&rebooted(crashed())), Ok(0));
    }

    #[test]
    fn a_due_restart_waits_while_the_seat_is_unknown_and_is_dropped_by_down() {
        let mut sim = Simulation::default();
        sim.step(&SeatCondition::Dead(crashed()));
        sim.now += LONGEST_DELAY;
        assert_eq!(sim.step(&SeatCondition::Unclear), RestartStep::DoNothing);
        assert_eq!(sim.step(&SeatCondition::Stopped), RestartStep::ClearStreak);
    }

    #[test]
    fn what_supervision_leaves_alone_comes_back_after_a_reboot() {
        let always = DeadSeat { policy: Restart::Always, ..crashed() };
        for (dead, why, outlasts_the_daemon) in [
            (
                DeadSeat { exit: ExitKind::ByPerson, ..always.clone() },
                NoRestartReason::CleanExit,
                true,
            ),
            (DeadSeat { exit: ExitKind::Shell, ..always.clone() }, NoRestartReason::Shell, true),
            (DeadSeat { exit: ExitKind::Finished, ..crashed() }, NoRestartReason::CleanExit, true),
            (DeadSeat { policy: Restart::Never, ..crashed() }, NoRestartReason::Never, true),
            (
                DeadSeat { awaits_decision: true, ..always.clone() },
                NoRestartReason::AwaitingDecision,
                false,
            ),
            (
                DeadSeat { would_start_fresh: true, ..always },
                NoRestartReason::WouldStartFresh,
                false,
            ),
        ] {
            let mut sim = Simulation::default();
            assert_eq!(sim.after(&dead), Err(why));
            assert_eq!(sim.step(&SeatCondition::Dead(dead.clone())), RestartStep::DoNothing);
            sim.restart_daemon();
            assert_eq!(sim.after(&dead), if outlasts_the_daemon { Err(why) } else { Ok(0) });
            sim.restart_daemon();
            assert_eq!(sim.after(&rebooted(dead)), Ok(0));
        }
    }

    #[test]
    fn a_seat_with_no_network_is_tried_for_ever_and_keeps_its_count_of_crashes() {
        let (mut sim, offline) =
            (Simulation::default(), DeadSeat { is_offline: true, ..crashed() });
        assert_eq!([(); 2].map(|()| sim.after(&crashed())), [Ok(1), Ok(2)]);
        let waits: Vec<_> = (0..5000).map(|_| sim.after(&offline).unwrap()).collect();
        assert_eq!(waits[..6], [1, 2, 4, 8, 16, 32]);
        assert!(waits[6..].iter().all(|wait| *wait == 60));

        let waits: Vec<_> = std::iter::from_fn(|| sim.after(&crashed()).ok()).take(20).collect();
        assert_eq!(waits, [4, 8, 16, 32, 60, 60]);
    }

    #[test]
    fn a_start_that_found_no_network_is_finished_unless_that_would_replace_a_conversation() {
        let offline = DeadSeat { is_offline: true, ..crashed() };
        let after = |dead| Simulation::default().after(&dead);
        assert_eq!(after(DeadSeat { policy: Restart::Never, ..offline.clone() }), Ok(1));
        let replacing = DeadSeat { would_start_fresh: true, ..offline };
        assert_eq!(after(DeadSeat { was_launched_fresh: true, ..replacing.clone() }), Ok(1));
        assert_eq!(after(replacing), Err(NoRestartReason::WouldStartFresh));
    }

    #[test]
    fn always_runs_a_finished_command_again_for_ever() {
        let (mut sim, mut finished) = (Simulation::default(), crashed());
        (finished.exit, finished.policy) = (ExitKind::Finished, Restart::Always);
        let waits: Vec<_> = (0..12).map(|_| sim.after(&finished).unwrap()).collect();
        assert_eq!(waits, [1, 2, 4, 8, 16, 32, 60, 60, 60, 60, 60, 60]);
    }
}
