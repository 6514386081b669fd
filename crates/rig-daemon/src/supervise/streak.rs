//! Stores a seat's restart streak, and journals each change to it.

use rig_home::crash_point;
use rig_model::{Address, counted};
use rig_store::supervision::{NoRestartReason, RestartCause, RestartPhase, RestartStreak};
use rig_store::{EventKind, NewEvent, Store};

use super::restart::{RestartStep, restart_delay};
use crate::error::Error;

pub(super) fn record_step(
    store: &Store,
    address: &Address,
    step: &RestartStep,
) -> Result<(), Error> {
    let (kind, reason, streak) = match step {
        RestartStep::DoNothing | RestartStep::Wait(_) => return Ok(()),
        RestartStep::ClearStreak => return Ok(store.set_restart_streak(address, None)?),
        RestartStep::Schedule(cause, streak) => {
            (EventKind::RestartScheduled, cause.as_str(), streak)
        }
        RestartStep::Restart(cause, streak) => (EventKind::RestartBegun, cause.as_str(), streak),
        RestartStep::Withhold(why, streak) => (EventKind::RestartWithheld, why.as_str(), streak),
    };
    let detail = match step {
        RestartStep::Restart(RestartCause::Start, _) => {
            "it was not running when the daemon started".to_owned()
        }
        _ => describe_streak(address, streak),
    };
    let event = NewEvent::of_seat(kind, address, Some(reason), &detail);
    store.transaction(|| {
        store.set_restart_streak(address, Some(streak))?;
        match step {
            RestartStep::Withhold(
                NoRestartReason::CrashLoop | NoRestartReason::WouldStartFresh,
                _,
            ) => store.journal_alert(event),
            _ => store.journal(event),
        }
    })?;
    crash_point("daemon.streak_recorded");
    Ok(())
}

/// A sentence for the journal and for `rig daemon status`.
pub(crate) fn describe_streak(address: &Address, streak: &RestartStreak) -> String {
    let RestartStreak { restarts, offline_tries, phase, .. } = streak;
    let why = match phase {
        RestartPhase::Waiting(RestartCause::Offline) => {
            let seconds = restart_delay(streak).as_secs();
            return format!(
                "it waits for the network; try {offline_tries} comes after {seconds} s"
            );
        }
        RestartPhase::Restarted if *offline_tries > 0 => {
            return format!("try {offline_tries} since it found no network");
        }
        RestartPhase::Waiting(_) => {
            return format!("restart {restarts} comes after {} s", restart_delay(streak).as_secs());
        }
        RestartPhase::Restarted => return format!("restart {restarts}"),
        RestartPhase::Left(NoRestartReason::CleanExit) => {
            "it was ended on purpose, or finished".to_owned()
        }
        RestartPhase::Left(NoRestartReason::Never) => "its spec says `restart: never`".to_owned(),
        RestartPhase::Left(NoRestartReason::Shell) => {
            "a person opened a shell in its pane".to_owned()
        }
        RestartPhase::Left(NoRestartReason::AwaitingDecision) => "it awaits a decision".to_owned(),
        RestartPhase::Left(NoRestartReason::WouldStartFresh) => {
            "its restore policy would replace its conversation".to_owned()
        }
        RestartPhase::Left(NoRestartReason::CrashLoop) => {
            format!("the daemon gave up after {}", counted(*restarts as usize, "restart"))
        }
    };
    format!("it stays down: {why}. `rig up {}` tries it again.", address.rig)
}
