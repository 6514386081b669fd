//! What `up` tells its caller.

use std::path::PathBuf;

use rig_model::{AttemptId, RigName, RigResult, SeatId, SnapshotId, Standing, Status, Token};
use rig_receipt::Action;
use rig_store::Definition;
use schemars::JsonSchema;
use serde::Serialize;

use super::briefing;
use super::case::Case;
use super::plan::Step;
use super::remedies::{Remedy, remedies};
use super::target::Goal;
use crate::{Error, Orchestrator};

#[derive(Debug, Clone, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    pub rig_name: RigName,
    /// With nothing to do, the last attempt.
    pub attempt_id: Option<AttemptId>,
    /// The snapshot that was restored, or else the one taken before the restore.
    pub snapshot_id: Option<SnapshotId>,
    /// Null when there was nothing to restore.
    pub rig_result: Option<RigResult>,
    pub warnings: Vec<String>,
    pub nodes: Vec<NodeReport>,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct NodeReport {
    pub logical_id: SeatId,
    pub runtime: String,
    pub status: Status,
    pub reason: Option<String>,
    pub detail: String,
    pub action: Action,
    pub resume_token: Option<Token>,
    pub receipt_path: PathBuf,
    /// A folder.
    pub packet_path: PathBuf,
    /// What is not as the agent left it.
    pub changes: Vec<String>,
    /// What a person can do about it.
    pub choices: Vec<Remedy>,
}

impl Report {
    pub fn needs_a_person(&self) -> bool {
        self.nodes.iter().any(|node| node.status.needs_a_person())
    }
}

impl Orchestrator {
    pub(super) fn repeat_last_result(&self, goal: &Goal, cases: &[Case]) -> Result<Report, Error> {
        let rig = &goal.team.name;
        let last = self.store.attempts(rig, 1)?.pop();
        let node = |case: &Case| {
            let settled = case.record.as_ref()?.settled.clone()?;
            Some(NodeReport {
                action: Action::Kept,
                ..self.node(case, settled.attempt, settled.standing)
            })
        };
        Ok(Report {
            rig_name: rig.clone(),
            attempt_id: last.as_ref().map(|attempt| attempt.id),
            snapshot_id: last.and_then(|attempt| attempt.snapshot),
            rig_result: self.result_now(&self.store.seats(Some(rig))?),
            warnings: self.warnings(goal, cases)?,
            nodes: cases.iter().filter_map(node).collect(),
        })
    }

    pub(super) fn node(&self, case: &Case, attempt: AttemptId, standing: Standing) -> NodeReport {
        let folder = self.home.seat_attempt(&case.address, attempt);
        let of_surroundings: Vec<_> = case
            .findings
            .boundaries
            .iter()
            .filter(|it| it.owner != rig_model::Owner::Conversation)
            .cloned()
            .collect();
        let occupant = case.record.as_ref().and_then(|record| record.occupant.as_ref());
        let detail = match (&case.step, case.token(), occupant) {
            (Step::Keep, Some(then), Some(now)) if then != now => {
                format!("{}; it has since moved to conversation {now}", standing.detail)
            }
            _ => standing.detail.clone(),
        };
        NodeReport {
            logical_id: case.address.seat.clone(),
            runtime: case.seat.runtime.clone(),
            choices: remedies(case, &standing),
            status: standing.status,
            reason: standing.reason,
            detail,
            action: case.findings.action,
            resume_token: case.token().cloned(),
            receipt_path: rig_receipt::receipt_path(&folder),
            packet_path: rig_receipt::packet_path(&folder),
            changes: if case.is_agent() {
                briefing::news(&of_surroundings, &case.findings.in_flight)
            } else {
                Vec::new()
            },
        }
    }

    pub(super) fn warnings(&self, goal: &Goal, cases: &[Case]) -> Result<Vec<String>, Error> {
        let rig = &goal.team.name;
        let mut warnings = goal.warnings.clone();
        for case in cases {
            let seat = &case.address.seat;
            warnings
                .extend(case.findings.warnings.iter().map(|warning| format!("{seat}: {warning}")));
            let launch = case.record.as_ref().and_then(|record| record.launch.as_ref());
            let has_no_runtime = case.seen.status.as_ref().is_some_and(|it| it.runtime.is_none());
            match launch.filter(|_| case.step == Step::Keep) {
                Some(launch) if launch.is_shell && (launch.place.is_none() || has_no_runtime) => {
                    warnings.push(format!("{seat}: a shell is open in its pane; exit that, or run `rig up {rig} --restart {seat}`"));
                }
                Some(launch) if launch.definition != Definition::of(&case.seat) => {
                    warnings.push(format!("{seat}: its spec has changed, and it runs as it was; `rig up {rig} --restart {seat}` applies that"));
                }
                _ => {}
            }
        }
        let dropped = self
            .store
            .seats(Some(rig))?
            .into_iter()
            .filter(|it| !goal.team.seats.iter().any(|seat| seat.id == it.address.seat));
        warnings.extend(dropped.map(|it| {
            format!(
                "{}: it is no longer in the spec, and stays until `rig remove {}`",
                it.address.seat, it.address
            )
        }));
        Ok(warnings)
    }
}
