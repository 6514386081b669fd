//! Would each seat come back if the power went now? It asks the planner that `up` asks, as if
//! every seat were dead and nobody were there to type, and changes nothing.

use std::path::Path;

use rig_core::{
    Intent, Orchestrator, PlannedNode, RigStatus, SeatStatus, Target, UpRequest, agent_of,
};
use rig_history::Baseline;
use rig_model::{Address, Dilemma, Env, Explain, Fault, FreshReason, RigName, SeatId, Token};
use rig_seat::RunDir;
use schemars::JsonSchema;
use serde::Serialize;

use crate::{Result, byte_size};

/// With less free space than this a restore cannot write its receipts, and soon will not with less than that.
const NO_ROOM: u64 = 4 << 20;
const LITTLE_ROOM: u64 = 256 << 20;

rig_model::words! {
    /// From the best to the worst.
    pub enum Verdict {
        Restorable = "restorable",
        WithCaveats = "restorable_with_caveats",
        NotRestorable = "not_restorable",
    }
}

rig_model::words! {
    pub enum Topic {
        History = "history",
        Vault = "vault",
        Recording = "recording",
        Turn = "turn",
        Folder = "folder",
        Program = "program",
        Launch = "launch",
        Environment = "environment",
        Trust = "trust",
        Policy = "policy",
        Stopped = "stopped",
        Disk = "disk",
    }
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Forecast {
    /// The worst of the seats'.
    pub verdict: Verdict,
    pub nodes: Vec<SeatForecast>,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct SeatForecast {
    pub rig_name: RigName,
    pub logical_id: SeatId,
    /// The worst of its checks'.
    pub verdict: Verdict,
    pub resume_token: Option<Token>,
    pub checks: Vec<Observation>,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Observation {
    /// An open set of words.
    #[schemars(with = "String")]
    pub check: Topic,
    pub verdict: Verdict,
    pub evidence: String,
    /// Null where nothing needs doing.
    pub remedy: Option<String>,
}

fn sound(check: Topic, evidence: impl Into<String>) -> Observation {
    Observation { check, verdict: Verdict::Restorable, evidence: evidence.into(), remedy: None }
}

fn caveat(check: Topic, evidence: impl Into<String>, remedy: impl Into<String>) -> Observation {
    Observation {
        verdict: Verdict::WithCaveats,
        remedy: Some(remedy.into()),
        ..sound(check, evidence)
    }
}

fn obstacle(check: Topic, evidence: impl Into<String>, remedy: impl Into<String>) -> Observation {
    Observation { verdict: Verdict::NotRestorable, ..caveat(check, evidence, remedy) }
}

fn worst(verdicts: impl Iterator<Item = Verdict>) -> Verdict {
    verdicts.max().unwrap_or(Verdict::Restorable)
}

/// Every rig, or the one named. `caller` stands in only for a rig that has no stored environment.
pub fn restore_check(
    rigs: &Orchestrator,
    only: Option<&RigName>,
    caller: &Env,
) -> Result<Forecast> {
    let mut nodes = Vec::new();
    for rig in rigs.status(only)? {
        nodes.extend(of_rig(rigs, &rig, caller)?);
    }
    Ok(Forecast { verdict: worst(nodes.iter().map(|node| node.verdict)), nodes })
}

fn of_rig(rigs: &Orchestrator, rig: &RigStatus, caller: &Env) -> Result<Vec<SeatForecast>> {
    let seats: Vec<_> = rig.seats.iter().filter(|seat| !seat.record.is_dropped).collect();
    let Some(first) = seats.first() else { return Ok(Vec::new()) };
    let caller = rigs.store.environment(&rig.rig_name)?.is_none().then_some(caller);
    let plan = rigs.plan(&UpRequest {
        supposes_crash: true,
        restart: seats.iter().map(|seat| seat.logical_id.to_string()).collect(),
        // This target, unlike the stored rig, also plans the seats that were stopped on purpose.
        ..UpRequest::new(Target::Seat(first.address().clone()), caller.cloned())
    });
    let forecast = |seat: &SeatStatus| {
        let mut checks = Vec::new();
        match &plan {
            Ok(plan) => {
                for node in plan.nodes.iter().filter(|node| node.logical_id == seat.logical_id) {
                    checks.push(of_plan(node, seat.address()));
                    checks.extend(of_launch(rigs, rig, seat, node, caller));
                }
            }
            Err(error) => {
                checks.push(obstacle(Topic::Environment, error.to_string(), error.hint()))
            }
        }
        checks.extend(of_vault(rigs, seat)?);
        checks.extend(of_recording(rigs, seat));
        checks.extend(of_intent(rig, seat, caller.is_some()));
        checks.extend(of_disk(rigs.home.root(), seat));
        Ok(SeatForecast {
            rig_name: rig.rig_name.clone(),
            logical_id: seat.logical_id.clone(),
            verdict: worst(checks.iter().map(|check| check.verdict)),
            resume_token: seat.record.occupant.clone(),
            checks,
        })
    };
    seats.iter().copied().map(forecast).collect()
}

fn of_plan(node: &PlannedNode, Address { rig, seat }: &Address) -> Observation {
    let (reason, detail) = (node.reason.as_deref().unwrap_or_default(), node.detail.as_str());
    match node.intent {
        Intent::Resume | Intent::Keep => sound(Topic::History, detail),
        Intent::Fresh if reason == FreshReason::Policy.as_str() => caveat(
            Topic::Policy,
            "its restore_policy starts it with a new conversation",
            "Set `restore_policy: resume_if_possible` to keep its memory.",
        ),
        Intent::Fresh => sound(Topic::History, format!("there is nothing to resume: {detail}")),
        Intent::Leave => obstacle(Topic::Launch, detail, "Check again once that has cleared."),
        Intent::Ask => obstacle(
            Topic::History,
            detail,
            match reason.parse() {
                Ok(Dilemma::ConversationInUse) => "Quit the process that has it open.".to_owned(),
                Ok(Dilemma::OccupantAmbiguous) => {
                    format!("Name its conversation: `rig up {rig} --resume {seat}=TOKEN`.")
                }
                Ok(Dilemma::RuntimeChanged) => {
                    format!("Give it its former runtime, or use `rig up {rig} --fresh {seat}`.")
                }
                _ => format!(
                    "Put its transcript back from a backup, or use `rig up {rig}` with `--accept-loss {seat}` or `--fresh {seat}`."
                ),
            },
        ),
        Intent::Fail => match reason.parse() {
            Ok(Fault::FolderMissing) => obstacle(
                Topic::Folder,
                detail,
                format!(
                    "Put the folder back, or give it another `cwd` and see `rig up {rig} --plan`."
                ),
            ),
            Ok(Fault::ProgramMissing) => obstacle(
                Topic::Program,
                detail,
                format!("Install it, or run `rig up {rig}` from a shell whose PATH has it."),
            ),
            _ => obstacle(
                Topic::Launch,
                detail,
                format!("Mend that, then see `rig up {rig} --plan`."),
            ),
        },
    }
}

/// What a plan that would launch the seat has shown, and the dialog that the launch would meet.
fn of_launch(
    rigs: &Orchestrator,
    rig: &RigStatus,
    seat: &SeatStatus,
    node: &PlannedNode,
    caller: Option<&Env>,
) -> Vec<Observation> {
    let is_launched = matches!(node.intent, Intent::Resume | Intent::Fresh);
    let Some(env) = rigs.seat_environment(&seat.record, caller).ok().filter(|_| is_launched) else {
        return Vec::new();
    };
    let mut checks = vec![
        sound(Topic::Folder, format!("it runs in {}", node.cwd.display())),
        sound(Topic::Environment, "the key opens its variables and secrets"),
    ];
    let Some(agent) = agent_of(&node.runtime) else { return checks };
    checks.extend(agent.about().locate(&env, &node.cwd).map(|path| sound(Topic::Program, path)));
    checks.push(if rig.record.options.is_trusted || agent.is_folder_trusted(&env, &node.cwd) {
        sound(Topic::Trust, "its folder is trusted")
    } else {
        obstacle(
            Topic::Trust,
            format!("{} would wait for a person to trust its folder", agent.about().title),
            format!("Give your consent once with `rig up {} --trust`.", rig.rig_name),
        )
    });
    checks
}

fn of_vault(rigs: &Orchestrator, seat: &SeatStatus) -> Result<Option<Observation>> {
    let Some(token) = &seat.record.occupant else { return Ok(None) };
    let Some(conversation) = rigs.store.conversation(token)?.and_then(|it| rigs.conversation(&it))
    else {
        let remedy = "The next restore copies what the runtime still has.";
        return Ok(Some(caveat(Topic::Vault, "the vault has no copy of its conversation", remedy)));
    };
    let baseline: Baseline = rigs.store.baseline(token)?;
    Ok(Some(match conversation.verify_vault(&baseline) {
        Ok(()) => sound(
            Topic::Vault,
            format!(
                "a sound copy holds {}",
                rig_model::counted(baseline.tally().messages, "message")
            ),
        ),
        Err(error) => {
            caveat(Topic::Vault, error.to_string(), "Stop the seat, then run `rig state rebuild`.")
        }
    }))
}

/// What a live seat has in memory only.
fn of_recording(rigs: &Orchestrator, seat: &SeatStatus) -> Vec<Observation> {
    let mut checks = Vec::new();
    let (Some(conversation), true) = (&seat.conversation, seat.state.is_running()) else {
        return checks;
    };
    let trouble = RunDir::of(&rigs.home, seat.address()).status().and_then(|status| status.trouble);
    checks.extend(trouble.map(|trouble| {
        let evidence = format!("its turns are not reaching the vault: {trouble}");
        caveat(Topic::Recording, evidence, "Mend that; the copying then goes on by itself.")
    }));
    checks.extend(conversation.divergence.as_ref().map(|divergence| {
        let evidence = format!("its turns are not reaching disk whole: {divergence}");
        let Address { rig, seat } = seat.address();
        caveat(
            Topic::Recording,
            evidence,
            format!("See that its disk has room. `rig up {rig} --restart {seat}` then repairs what the vault holds."),
        )
    }));
    if seat.resume_token != seat.record.occupant {
        let evidence = "the conversation that it shows is not yet on record as its occupant";
        checks.push(caveat(Topic::Recording, evidence, "Check again after its next turn."));
    }
    if seat.is_in_turn() {
        let evidence = "it is in a turn, which would be cut off and not run again";
        checks.push(caveat(Topic::Turn, evidence, "Let it finish; `rig down --wait S` does."));
    }
    checks
}

/// Why `rig start` would not bring back a seat that `rig up` would.
fn of_intent(rig: &RigStatus, seat: &SeatStatus, lacks_environment: bool) -> Vec<Observation> {
    let remedy = format!("Run `rig up {}`.", rig.rig_name);
    let stopped = (!rig.record.should_run || seat.record.is_parked).then(|| {
        caveat(Topic::Stopped, "it was stopped on purpose, so `rig start` leaves it so", &remedy)
    });
    let bare = lacks_environment.then(|| {
        caveat(
            Topic::Environment,
            "no launch environment is stored, so this shell's was used",
            &remedy,
        )
    });
    stopped.into_iter().chain(bare).collect()
}

fn of_disk(home: &Path, seat: &SeatStatus) -> Option<Observation> {
    let config_dir = seat.conversation.as_ref().map(|it| it.place.config_dir.as_path());
    let measure = |folder| Some((rig_host::process::free_space(folder).ok()?, folder));
    let (free, folder) = config_dir.into_iter().chain([home]).filter_map(measure).min()?;
    Some(of_free_space(free, folder))
}

fn of_free_space(free: u64, folder: &Path) -> Observation {
    let evidence = format!("{} is free in {}", byte_size(free), folder.display());
    let remedy = "Free some space; `rig state gc` removes what rig can spare.";
    match free {
        ..NO_ROOM => obstacle(Topic::Disk, evidence, remedy),
        NO_ROOM..LITTLE_ROOM => caveat(Topic::Disk, evidence, remedy),
        _ => sound(Topic::Disk, evidence),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_disk_that_fills_is_first_a_caveat_and_then_an_obstacle() {
        let verdicts =
            [1 << 30, 100 << 20, 0].map(|free| of_free_space(free, Path::new("/")).verdict);
        assert_eq!(verdicts, Verdict::ALL);
    }
}
