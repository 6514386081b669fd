//! Publishes an attempt's receipts and packets, records its outcomes, and reports them.

use std::path::PathBuf;

use rig_home::crash_point;
use rig_model::{
    Address, AttemptId, Checks, Dialog, Dilemma, Outcome, RigName, RigResult, SeatId, SnapshotId,
    Standing, Status, Token,
};
use rig_packet::{
    Action, Ancestor, Baseline, Packet, PaneEvidence, Receipt, Redactor, SnapshotUsed, Source,
    Timings,
};
use rig_seat::RunDir;
use rig_store::{Definition, EventKind, NewEvent, Purpose, ReceiptRecord, Settled};
use schemars::JsonSchema;
use serde::Serialize;

use super::case::Case;
use super::plan::Step;
use super::target::Goal;
use super::{Attempt, boundaries, briefing};
use crate::status::standing_result;
use crate::survey::Life;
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

#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Remedy {
    pub command: String,
    pub effect: String,
}

impl Report {
    pub fn needs_a_person(&self) -> bool {
        self.nodes.iter().any(|node| node.status.needs_a_person())
    }
}

impl Orchestrator {
    pub(super) fn publish(
        &self,
        attempt: &Attempt<'_>,
        mut cases: Vec<Case>,
    ) -> Result<Report, Error> {
        let rig = &attempt.goal.team.name;
        let mut concluded = Vec::new();
        for mut case in cases.drain(..) {
            let outcome = case.outcome.take().unwrap_or_else(|| {
                Outcome::unverified("it was not examined", case.unlaunched_checks())
            });
            complete_boundaries(&mut case, &outcome);
            concluded.push((case, outcome));
        }
        let mut papers: Vec<_> =
            concluded.iter().map(|(case, outcome)| self.papers(attempt, case, outcome)).collect();
        let mut open_work = self.open_work(rig)?;
        for (_, receipt, packet) in &mut papers {
            packet.summary.durable_pointers.queue_pointers =
                open_work.remove(&receipt.logical_id).unwrap_or_default();
        }
        let redactor = Redactor::new(attempt.environments.hidden_values());
        let digests = rig_packet::publish(&papers, &redactor)?;
        crash_point("up.published");

        let mut nodes = Vec::new();
        let rig_result = self.store.transaction(|| {
            let mut receipts = Vec::new();
            for ((case, outcome), digest) in concluded.iter().zip(digests) {
                // What a pane printed may hold a secret.
                let (mut standing, mut checks) =
                    (outcome.standing().clone(), outcome.checks().clone());
                for text in
                    [&mut standing.detail, &mut checks.process.detail, &mut checks.ready.detail]
                {
                    *text = redactor.redact(text).into_owned();
                }
                self.record_outcome(attempt.id, case, &standing, &checks)?;
                let (seat, token) = (case.address.seat.clone(), case.token().cloned());
                receipts.push(ReceiptRecord {
                    seat,
                    status: standing.status,
                    reason: standing.reason.clone(),
                    token,
                    digest,
                });
                nodes.push(self.node(case, attempt.id, standing));
            }
            let result = self.result_of(rig, &concluded)?;
            self.store.finish_attempt(attempt.id, result, &receipts)?;
            let detail = format!("attempt {}", attempt.id);
            self.store.journal(NewEvent::of_rig(
                EventKind::AttemptFinished,
                rig,
                result.map(RigResult::as_str),
                &detail,
            ))?;
            Ok::<_, Error>(result)
        })?;
        crash_point("up.finished");

        let cases: Vec<_> = concluded.into_iter().map(|(case, _)| case).collect();
        cases
            .iter()
            .filter(|case| case.launch.is_some() && case.is_agent())
            .for_each(|case| RunDir::of(&self.home, &case.address).nudge());
        let mut warnings = self.warnings(attempt.goal, &cases)?;
        warnings.extend(self.tidy(rig));
        Ok(Report {
            rig_name: rig.clone(),
            attempt_id: Some(attempt.id),
            snapshot_id: attempt.snapshot,
            rig_result,
            warnings,
            nodes,
        })
    }

    /// Seats that this attempt left out count by their standing outcomes.
    fn result_of(
        &self,
        rig: &RigName,
        concluded: &[(Case, Outcome)],
    ) -> Result<Option<RigResult>, Error> {
        let mut seats = self.store.seats(Some(rig))?;
        for (case, outcome) in concluded.iter().filter(|(case, _)| is_out_of_sight(case)) {
            let seat = seats.iter_mut().find(|seat| seat.address == case.address);
            seat.and_then(|seat| seat.settled.as_mut())
                .into_iter()
                .for_each(|it| it.standing = outcome.standing().clone());
        }
        Ok(standing_result(seats.iter()))
    }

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
            rig_result: standing_result(self.store.seats(Some(rig))?.iter()),
            warnings: self.warnings(goal, cases)?,
            nodes: cases.iter().filter_map(node).collect(),
        })
    }

    fn record_outcome(
        &self,
        attempt: AttemptId,
        case: &Case,
        standing: &Standing,
        checks: &Checks,
    ) -> Result<(), Error> {
        let Case { address, is_first_launch, .. } = case;
        if is_out_of_sight(case) {
            return Ok(());
        }
        let kept = || {
            case.record
                .as_ref()?
                .settled
                .as_ref()
                .filter(|_| case.step == Step::Keep)?
                .launch
                .clone()
        };
        let launch = case.launch.as_ref().map(|(launch, _)| launch.id.clone()).or_else(kept);
        let (token, is_first_launch) = (case.token().cloned(), *is_first_launch);
        let settled =
            Settled { attempt, launch, standing: standing.clone(), token, is_first_launch };
        self.store.set_settled(address, &settled, checks)?;

        // The launcher does this too, but the token must be on disk before it is reported.
        if let (Status::Fresh, Some((launch, _)), Some(token)) =
            (standing.status, &case.launch, &settled.token)
            && let (Purpose::Fresh { .. }, Some(place)) = (&launch.purpose, &launch.place)
            && RunDir::of(&self.home, address)
                .status()
                .is_none_or(|it| it.token.is_none_or(|shown| shown == *token))
        {
            self.store.add_conversation(address, token, &launch.runtime, place)?;
            self.store.set_occupant(address, token)?;
        }
        if case.step != Step::Keep {
            self.announce_outcome(address, standing)?;
            self.store.journal(NewEvent::of_seat(
                EventKind::SeatSettled,
                address,
                Some(standing.status.as_str()),
                &standing.detail,
            ))?;
        }
        Ok(())
    }

    fn papers(
        &self,
        attempt: &Attempt<'_>,
        case: &Case,
        outcome: &Outcome,
    ) -> (PathBuf, Receipt, Packet) {
        let Case { address, findings, .. } = case;
        let finding = case.history.as_ref().map(|history| &history.finding);
        let mut caveats = finding.map_or_else(Vec::new, |finding| finding.caveats.clone());
        if let Some(settled) = case
            .record
            .as_ref()
            .and_then(|it| it.settled.as_ref())
            .filter(|_| case.step == Step::Keep)
        {
            caveats.push(format!("The seat was left running: its outcome and checks are carried over from attempt {}.", settled.attempt));
        }
        caveats.extend(findings.warnings.iter().cloned());

        let mut receipt = Receipt::new(
            attempt.id,
            address,
            outcome,
            Timings::new(attempt.started_at, findings.elapsed),
        );
        receipt.action = findings.action;
        receipt.resume_token = case.token().cloned();
        receipt.caveats.clone_from(&caveats);
        receipt.repairs.clone_from(&findings.repairs);
        receipt.boundaries.clone_from(&findings.boundaries);
        receipt.in_flight.clone_from(&findings.in_flight);
        receipt.snapshot = snapshot_used(attempt);
        receipt.baseline = if case.history.as_ref().is_some_and(|it| it.had_baseline) {
            Baseline::Recorded
        } else {
            Baseline::None
        };
        // Of a live conversation, the file may hold bytes that the vault does not have yet.
        receipt.fingerprints = finding
            .filter(|_| findings.action != Action::Kept)
            .map_or_else(Vec::new, |it| it.fingerprints.clone());
        receipt.runtime.clone_from(&case.seat.runtime);
        receipt.runtime_version =
            findings.reading.as_ref().and_then(|reading| reading.version.clone());
        receipt.cwd = case.cwd.display().to_string();
        receipt.argv = case.launch.as_ref().map_or_else(Vec::new, |(_, notes)| notes.argv.clone());
        receipt.pane = findings.pane.map(|pane| PaneEvidence {
            socket: self.tmux.socket().display().to_string(),
            pane_id: pane.to_string(),
            last_screen: findings.last_screen.clone(),
        });
        receipt.exit = findings.exit;
        receipt.lineage = findings
            .reading
            .iter()
            .flat_map(|reading| &reading.lineage)
            .cloned()
            .map(Ancestor::from)
            .collect();

        let digest = finding.map(|finding| finding.digest.clone()).unwrap_or_default();
        let mut packet = Packet::new(Source::seat(address, &case.seat.runtime, &case.cwd), digest);
        packet.token = case.history.as_ref().map(|history| history.conversation.token.clone());
        packet.outcome = Some(outcome.standing().clone());
        packet.boundaries.clone_from(&findings.boundaries);
        packet.in_flight.clone_from(&findings.in_flight);
        packet.summary.caveats = caveats;
        packet.summary.role_pointer = attempt.goal.team.spec_path.display().to_string();
        (self.home.seat_attempt(address, attempt.id), receipt, packet)
    }

    fn node(&self, case: &Case, attempt: AttemptId, standing: Standing) -> NodeReport {
        let folder = self.home.seat_attempt(&case.address, attempt);
        let of_surroundings: Vec<_> = case
            .findings
            .boundaries
            .iter()
            .filter(|it| it.owner != rig_model::Owner::Conversation)
            .cloned()
            .collect();
        NodeReport {
            logical_id: case.address.seat.clone(),
            runtime: case.seat.runtime.clone(),
            choices: remedies(case, &standing),
            status: standing.status,
            reason: standing.reason,
            detail: standing.detail,
            action: case.findings.action,
            resume_token: case.token().cloned(),
            receipt_path: rig_packet::receipt_path(&folder),
            packet_path: rig_packet::packet_path(&folder),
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
            match launch.filter(|_| case.step == Step::Keep) {
                Some(launch)
                    if launch.is_shell
                        && (launch.place.is_none()
                            || case
                                .seen
                                .status
                                .as_ref()
                                .is_some_and(|it| it.runtime.is_none())) =>
                {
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

/// Whether the seat may be running with an outcome that a failed look must not overwrite.
fn is_out_of_sight(case: &Case) -> bool {
    matches!(case.seen.life(), Life::Unknown(_))
}

fn complete_boundaries(case: &mut Case, outcome: &Outcome) {
    let findings = &mut case.findings;
    if case.history.is_some() && !findings.boundaries.is_empty() {
        let version = findings.reading.as_ref().and_then(|reading| reading.version.as_deref());
        findings.boundaries.insert(0, boundaries::conversation(outcome));
        findings.boundaries.push(boundaries::runtime(
            &case.seat.runtime,
            findings.former_version.as_deref(),
            version,
        ));
    }
}

fn snapshot_used(attempt: &Attempt<'_>) -> SnapshotUsed {
    let why = match (&attempt.goal.snapshot, attempt.snapshot) {
        (Some(_), _) => "named in `rig restore`",
        (None, Some(_)) => "the newest durable state, saved just before this attempt",
        (None, None) => "a first launch has nothing to restore",
    };
    SnapshotUsed { id: attempt.snapshot, why: why.to_owned() }
}

fn remedies(case: &Case, standing: &Standing) -> Vec<Remedy> {
    let address @ Address { rig, seat } = &case.address;
    let remedy = |command: String, effect: &str| Remedy { command, effect: effect.to_owned() };
    let up = |flags: String, effect: &str| remedy(format!("rig up {rig}{flags}"), effect);
    // Without this, a repeated command would go back to the seat's former occupant.
    let again = case
        .choice
        .resume
        .as_ref()
        .map_or_else(String::new, |token| format!(" --resume {seat}={token}"));
    let is = |reason: &str| standing.reason.as_deref() == Some(reason);
    let mut remedies = Vec::new();
    match standing.status {
        Status::AwaitingDecision => {
            if is(Dilemma::ConversationInUse.as_str()) {
                remedies.push(up(again.clone(), "resume it, once the other process has ended"));
            }
            if let Step::Ask { candidates, .. } = &case.step {
                remedies.extend(candidates.iter().map(|token| {
                    up(format!(" --resume {seat}={token}"), "resume this conversation")
                }));
            }
            if !is(Dilemma::ConversationInUse.as_str())
                && case.history.as_ref().is_some_and(|it| it.can_accept_loss())
            {
                remedies
                    .push(up(format!("{again} --accept-loss {seat}"), "resume with what survives"));
            }
            remedies.push(up(
                format!(" --fresh {seat}"),
                "start a new conversation, pointed at its packet",
            ));
        }
        Status::AttentionRequired if matches!(case.step, Step::Leave(_)) => {
            remedies.push(up(again.clone(), "try again"))
        }
        Status::AttentionRequired => {
            if is(Dialog::Trust.as_str()) {
                remedies.push(up(" --trust".to_owned(), "trust the folder"));
            }
            remedies.push(remedy(format!("rig attach {address}"), "see what it is waiting for"));
            remedies.push(remedy(format!("rig reconcile {address}"), "check it again afterwards"));
        }
        Status::Failed => {
            if case.findings.last_screen.is_some() {
                remedies.push(remedy(format!("rig capture {address}"), "read its last screen"));
            }
            remedies.push(up(again.clone(), "try again, once that is mended"));
        }
        Status::Resumed | Status::Fresh | Status::OperatorRecovered => {}
    }
    remedies
}
