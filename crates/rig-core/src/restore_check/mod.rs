//! Would each seat come back if the power went now? It asks the planner that `up` asks, as if
//! every seat were dead and nobody were there to type, and changes nothing.

use std::path::Path;

use rig_api::{
    Forecast, ForecastCheck, ForecastTopic, Intent, PlannedSeat, Restorability, RestoreCheck,
    SeatForecast, byte_size,
};
use rig_history::HistoryBaseline;
use rig_home::{SpaceLevel, SpaceLimits, free_space};
use rig_model::{Address, DecisionReason, Env, Explain, FailureReason, FreshReason, OutcomeReason};
use rig_runtime::agent_of;
use rig_seat::RunDir;

use crate::conversations::conversation;
use crate::environment::seat_environment;
use crate::error::{Error, Result};
use crate::session::Session;
use crate::status::{RigFacts, SeatFacts, status};
use crate::up::{Target, UpPurpose, UpRequest, plan_attempt};

fn passes(check: ForecastTopic, evidence: impl Into<String>) -> ForecastCheck {
    ForecastCheck {
        check,
        verdict: Restorability::Restorable,
        evidence: evidence.into(),
        remedy: None,
    }
}

fn warns(
    check: ForecastTopic,
    evidence: impl Into<String>,
    remedy: impl Into<String>,
) -> ForecastCheck {
    ForecastCheck {
        verdict: Restorability::WithCaveats,
        remedy: Some(remedy.into()),
        ..passes(check, evidence)
    }
}

fn fails(
    check: ForecastTopic,
    evidence: impl Into<String>,
    remedy: impl Into<String>,
) -> ForecastCheck {
    ForecastCheck { verdict: Restorability::NotRestorable, ..warns(check, evidence, remedy) }
}

fn worst(verdicts: impl Iterator<Item = Restorability>) -> Restorability {
    verdicts.max().unwrap_or(Restorability::Restorable)
}

/// Every rig, or the one named. The caller's variables stand in only for a rig that has no stored environment.
pub(crate) fn restore_check(session: &Session, request: RestoreCheck) -> Result<Forecast> {
    let (only, caller) = (session.chosen_rig(request.rig.as_deref())?, &session.env);
    let mut nodes = Vec::new();
    for rig in status(session, only.as_ref())? {
        let is_hidden = |seat: &&SeatFacts| {
            let status = RunDir::of(&session.home, seat.address()).status();
            status.is_some_and(|it| it.launcher.is_out_of_sight())
        };
        // What stops `up` in a sandbox says nothing of a restore after a crash.
        if let Some(seat) = rig.seats.iter().find(is_hidden) {
            return Err(Error::OutOfSight(seat.address().clone()));
        }
        nodes.extend(forecast_rig(session, &rig, caller)?);
    }
    Ok(Forecast { verdict: worst(nodes.iter().map(|node| node.verdict)), nodes })
}

fn forecast_rig(session: &Session, rig: &RigFacts, caller: &Env) -> Result<Vec<SeatForecast>> {
    let seats: Vec<_> = rig.seats.iter().filter(|seat| !seat.record.is_dropped).collect();
    let Some(first) = seats.first() else { return Ok(Vec::new()) };
    let caller = session.store.environment(&rig.record.name)?.is_none().then_some(caller);
    let plan = plan_attempt(
        session,
        &UpRequest {
            purpose: UpPurpose::ForecastCrash,
            restart: seats.iter().map(|seat| seat.status.logical_id.to_string()).collect(),
            // This target, unlike the stored rig, also plans the seats that were stopped on purpose.
            ..UpRequest::new(Target::Seat(first.address().clone()), caller.cloned())
        },
    );
    let forecast = |seat: &SeatFacts| {
        let mut checks = Vec::new();
        match &plan {
            Ok(plan) => {
                for node in
                    plan.nodes.iter().filter(|node| node.logical_id == seat.status.logical_id)
                {
                    checks.push(plan_check(node, seat.address()));
                    checks.extend(launch_checks(session, rig, seat, node, caller));
                }
            }
            Err(error) => {
                checks.push(fails(ForecastTopic::Environment, error.to_string(), error.hint()))
            }
        }
        checks.extend(vault_check(session, seat)?);
        checks.extend(recording_checks(session, seat));
        checks.extend(unattended_checks(rig, seat, caller.is_some()));
        checks.extend(disk_check(session.home.root(), seat));
        Ok(SeatForecast {
            rig_name: rig.record.name.clone(),
            logical_id: seat.status.logical_id.clone(),
            verdict: worst(checks.iter().map(|check| check.verdict)),
            resume_token: seat.record.occupant.clone(),
            checks,
        })
    };
    seats.iter().copied().map(forecast).collect()
}

fn plan_check(node: &PlannedSeat, Address { rig, seat }: &Address) -> ForecastCheck {
    let (reason, detail) = (&node.reason, node.detail.as_str());
    match node.intent {
        Intent::Resume | Intent::Keep => passes(ForecastTopic::History, detail),
        Intent::Fresh if *reason == Some(OutcomeReason::Fresh(FreshReason::Policy)) => warns(
            ForecastTopic::Policy,
            "its restore_policy starts it with a new conversation",
            "Set `restore_policy: resume_if_possible` to keep its memory.",
        ),
        Intent::Fresh => {
            passes(ForecastTopic::History, format!("there is nothing to resume: {detail}"))
        }
        Intent::Leave => fails(ForecastTopic::Launch, detail, "Check again once that has cleared."),
        Intent::Ask => fails(
            ForecastTopic::History,
            detail,
            match reason {
                Some(OutcomeReason::Decision(DecisionReason::ConversationInUse)) => {
                    "Quit the process that has it open.".to_owned()
                }
                Some(OutcomeReason::Decision(DecisionReason::OccupantAmbiguous)) => {
                    format!("Name its conversation: `rig up {rig} --resume {seat}=TOKEN`.")
                }
                Some(OutcomeReason::Decision(DecisionReason::RuntimeChanged)) => {
                    format!("Give it its former runtime, or use `rig up {rig} --fresh {seat}`.")
                }
                _ => format!(
                    "Put its transcript back from a backup, or use `rig up {rig}` with `--accept-loss {seat}` or `--fresh {seat}`."
                ),
            },
        ),
        Intent::Fail => match reason {
            Some(OutcomeReason::Failure(FailureReason::FolderMissing)) => fails(
                ForecastTopic::Folder,
                detail,
                format!(
                    "Put the folder back, or give it another `cwd` and see `rig up {rig} --plan`."
                ),
            ),
            Some(OutcomeReason::Failure(FailureReason::ProgramMissing)) => fails(
                ForecastTopic::Program,
                detail,
                format!("Install it, or run `rig up {rig}` from a shell whose PATH has it."),
            ),
            _ => fails(
                ForecastTopic::Launch,
                detail,
                format!("Mend that, then see `rig up {rig} --plan`."),
            ),
        },
    }
}

/// What a plan that would launch the seat has shown, and the dialog that the launch would meet.
fn launch_checks(
    session: &Session,
    rig: &RigFacts,
    seat: &SeatFacts,
    node: &PlannedSeat,
    caller: Option<&Env>,
) -> Vec<ForecastCheck> {
    let is_launched = matches!(node.intent, Intent::Resume | Intent::Fresh);
    let Some(env) = seat_environment(session, &seat.record, caller).ok().filter(|_| is_launched)
    else {
        return Vec::new();
    };
    let mut checks = vec![
        passes(ForecastTopic::Folder, format!("it runs in {}", node.cwd.display())),
        passes(ForecastTopic::Environment, "the key opens its variables and secrets"),
    ];
    let Some(agent) = agent_of(&node.runtime) else { return checks };
    checks.extend(
        agent.about().locate(&env, &node.cwd).map(|path| passes(ForecastTopic::Program, path)),
    );
    checks.push(if rig.record.options.is_trusted || agent.is_folder_trusted(&env, &node.cwd) {
        passes(ForecastTopic::Trust, "its folder is trusted")
    } else {
        fails(
            ForecastTopic::Trust,
            format!("{} would wait for a person to trust its folder", agent.about().title),
            format!("Give your consent once with `rig up {} --trust`.", rig.record.name),
        )
    });
    checks
}

fn vault_check(session: &Session, seat: &SeatFacts) -> Result<Option<ForecastCheck>> {
    let Some(token) = &seat.record.occupant else { return Ok(None) };
    let Some(conversation) =
        session.store.conversation(token)?.and_then(|it| conversation(session, &it))
    else {
        let remedy = "The next restore copies what the runtime still has.";
        return Ok(Some(warns(
            ForecastTopic::Vault,
            "the vault has no copy of its conversation",
            remedy,
        )));
    };
    let baseline: HistoryBaseline = session.store.baseline(token)?;
    Ok(Some(match conversation.verify_vault(&baseline) {
        Ok(()) => passes(
            ForecastTopic::Vault,
            format!(
                "a sound copy holds {}",
                rig_model::counted(baseline.totals().messages, "message")
            ),
        ),
        Err(error) => warns(
            ForecastTopic::Vault,
            error.to_string(),
            "Stop the seat, then run `rig state rebuild`.",
        ),
    }))
}

/// What a live seat has in memory only.
fn recording_checks(session: &Session, seat: &SeatFacts) -> Vec<ForecastCheck> {
    let mut checks = Vec::new();
    let (Some(conversation), true) = (&seat.conversation, seat.status.state.is_running()) else {
        return checks;
    };
    let recording_error = RunDir::of(&session.home, seat.address())
        .status()
        .and_then(|status| status.recording_error);
    checks.extend(recording_error.map(|recording_error| {
        let evidence = format!("its turns are not reaching the vault: {recording_error}");
        warns(ForecastTopic::Recording, evidence, "Mend that; the copying then goes on by itself.")
    }));
    checks.extend(conversation.divergence.as_ref().map(|divergence| {
        let evidence = format!("its turns are not reaching disk whole: {divergence}");
        let Address { rig, seat } = seat.address();
        warns(
            ForecastTopic::Recording,
            evidence,
            format!("See that its disk has room. `rig up {rig} --restart {seat}` then repairs what the vault holds."),
        )
    }));
    if seat.status.resume_token != seat.record.occupant {
        let evidence = "the conversation that it shows is not yet on record as its occupant";
        checks.push(warns(ForecastTopic::Recording, evidence, "Check again after its next turn."));
    }
    if seat.is_in_turn() {
        let evidence = "it is in a turn, which would be cut off and not run again";
        checks.push(warns(
            ForecastTopic::Turn,
            evidence,
            "Let it finish; `rig down --wait S` does.",
        ));
    }
    checks
}

/// Why `rig start` would not bring back a seat that `rig up` would.
fn unattended_checks(
    rig: &RigFacts,
    seat: &SeatFacts,
    lacks_environment: bool,
) -> Vec<ForecastCheck> {
    let remedy = format!("Run `rig up {}`.", rig.record.name);
    let stopped = (!rig.record.should_run || seat.record.is_parked).then(|| {
        warns(
            ForecastTopic::Stopped,
            "it was stopped on purpose, so `rig start` leaves it so",
            &remedy,
        )
    });
    let bare = lacks_environment.then(|| {
        warns(
            ForecastTopic::Environment,
            "no launch environment is stored, so this shell's was used",
            &remedy,
        )
    });
    stopped.into_iter().chain(bare).collect()
}

fn disk_check(home: &Path, seat: &SeatFacts) -> Option<ForecastCheck> {
    let config_dir = seat.conversation.as_ref().map(|it| it.location.config_dir.as_path());
    let measure = |folder| Some((free_space(folder).ok()?, folder));
    let (free, folder) = config_dir.into_iter().chain([home]).filter_map(measure).min()?;
    Some(space_check(free, folder))
}

fn space_check(free: u64, folder: &Path) -> ForecastCheck {
    let evidence = format!("{} is free in {}", byte_size(free), folder.display());
    let remedy = "Free some space; `rig state gc` removes what rig can spare.";
    match SpaceLimits::RESTORE.level(free) {
        SpaceLevel::TooLow => fails(ForecastTopic::Disk, evidence, remedy),
        SpaceLevel::Low => warns(ForecastTopic::Disk, evidence, remedy),
        SpaceLevel::Enough => passes(ForecastTopic::Disk, evidence),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_disk_that_fills_is_first_a_caveat_and_then_an_obstacle() {
        let verdicts =
            [1 << 30, 100 << 20, 0].map(|free| space_check(free, Path::new("/")).verdict);
        assert_eq!(verdicts, Restorability::ALL);
    }
}
