//! Fills in a seat's receipt and packet from what the attempt found.

use std::path::PathBuf;

use rig_model::Outcome;
use rig_receipt::{
    Action, Ancestor, Baseline, Packet, PaneEvidence, Receipt, SnapshotUsed, Source, Timings,
};

use super::attempt::Attempt;
use super::boundaries;
use super::case::Case;
use super::plan::Step;
use crate::session::Session;

pub(super) fn papers(
    session: &Session,
    attempt: &Attempt<'_>,
    case: &Case,
    outcome: &Outcome,
) -> (PathBuf, Receipt, Packet) {
    let Case { address, findings, .. } = case;
    let finding = case.history.as_ref().map(|history| &history.finding);
    let mut caveats = finding.map_or_else(Vec::new, |finding| finding.caveats.clone());
    if let Some(settled) =
        case.record.as_ref().and_then(|it| it.settled.as_ref()).filter(|_| case.step == Step::Keep)
    {
        caveats.push(format!(
            "The seat was left running: its outcome and checks are carried over from attempt {}.",
            settled.attempt
        ));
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
    let is_its_own = case.history.as_ref().map(|it| &it.conversation.token) == case.token();
    receipt.fingerprints = finding
        .filter(|_| is_its_own && findings.action != Action::Kept)
        .map_or_else(Vec::new, |it| it.fingerprints.clone());
    receipt.runtime.clone_from(&case.seat.runtime);
    receipt.runtime_version = findings.reading.as_ref().and_then(|reading| reading.version.clone());
    receipt.cwd = case.cwd.display().to_string();
    receipt.argv = case.launch.as_ref().map_or_else(Vec::new, |(_, notes)| notes.argv.clone());
    receipt.pane = findings.pane.map(|pane| PaneEvidence {
        socket: session.tmux.socket().display().to_string(),
        pane_id: pane.to_string(),
        last_screen: findings.last_screen.clone(),
    });
    receipt.exit = findings.exit;
    receipt.lineage = findings
        .reading
        .iter()
        .flat_map(|reading| &reading.lineage)
        .cloned()
        .map(|entry| Ancestor { process: entry.id, name: entry.name })
        .collect();

    let digest = finding.map(|finding| finding.digest.clone()).unwrap_or_default();
    let mut packet = Packet::new(Source::seat(address, &case.seat.runtime, &case.cwd), digest);
    packet.token = case.history.as_ref().map(|history| history.conversation.token.clone());
    packet.outcome = Some(outcome.summary().clone());
    packet.boundaries.clone_from(&findings.boundaries);
    packet.in_flight = Some(findings.in_flight.clone());
    packet.summary.caveats = caveats;
    packet.summary.role_pointer = attempt.goal.team.spec_path.display().to_string();
    (session.home.seat_attempt(address, attempt.id), receipt, packet)
}

pub(super) fn complete_boundaries(case: &mut Case, outcome: &Outcome) {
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
