//! Fills in a seat's receipt and packet from what the attempt found.

use rig_model::receipt::{
    Action, Ancestor, BaselineKind, PaneEvidence, Receipt, SnapshotUsed, Timings,
};
use rig_receipt::{Packet, PacketOrigin};

use crate::session::Session;
use crate::up::attempt::Attempt;
use crate::up::check::Checked;
use crate::up::conclude::Concluded;
use crate::up::plan::Step;

pub(super) fn receipt(session: &Session, attempt: &Attempt<'_>, concluded: &Concluded) -> Receipt {
    let Concluded { checked, findings, launch, pane, action, conclusion } = concluded;
    let (seat, history) = (&checked.seat, checked.history.as_ref());
    let timings = Timings::new(attempt.started_at, conclusion.elapsed);
    let mut receipt = Receipt::new(attempt.id, &seat.address, &conclusion.outcome, timings);
    receipt.action = *action;
    receipt.resume_token = concluded.token().cloned();
    receipt.caveats = caveats(checked);
    receipt.repairs.clone_from(&findings.repairs);
    receipt.boundaries.clone_from(&findings.boundaries);
    receipt.in_flight.clone_from(&findings.in_flight);
    receipt.snapshot = snapshot_used(attempt);
    receipt.baseline = if history.is_some_and(|it| it.had_baseline) {
        BaselineKind::Recorded
    } else {
        BaselineKind::None
    };
    // A kept seat has no fingerprints: its file may hold bytes that the vault does not have yet.
    if let Some(history) = history
        && Some(&history.conversation.token) == concluded.token()
        && *action != Action::Kept
    {
        receipt.fingerprints.clone_from(&history.report.fingerprints);
    }
    receipt.runtime.clone_from(&seat.spec.runtime);
    receipt.runtime_version = conclusion.runtime_version().map(str::to_owned);
    receipt.cwd = seat.cwd.display().to_string();
    receipt.argv = launch.as_ref().map_or_else(Vec::new, |launch| launch.notes.argv.clone());
    receipt.pane = pane.map(|pane| PaneEvidence {
        socket: session.tmux.socket().display().to_string(),
        pane_id: pane.to_string(),
        last_screen: conclusion.last_screen.clone(),
    });
    receipt.exit = conclusion.exit;
    let lineage = conclusion.probe.iter().flat_map(|probe| probe.lineage.clone());
    receipt.lineage = lineage.map(|it| Ancestor { process: it.id, name: it.name }).collect();
    receipt
}

pub(super) fn packet(attempt: &Attempt<'_>, concluded: &Concluded) -> Packet {
    let Concluded { checked, findings, conclusion, .. } = concluded;
    let (seat, history) = (&checked.seat, checked.history.as_ref());
    let overview = history.map(|it| it.report.digest.clone()).unwrap_or_default();
    let source = PacketOrigin::seat(&seat.address, &seat.spec.runtime, &seat.cwd);
    let mut packet = Packet::new(source, overview);
    packet.token = history.map(|it| it.conversation.token.clone());
    packet.outcome = Some(conclusion.outcome.summary().clone());
    packet.boundaries.clone_from(&findings.boundaries);
    packet.in_flight = Some(findings.in_flight.clone());
    packet.summary.caveats = caveats(checked);
    packet.summary.role_pointer = attempt.goal.team.spec_path.display().to_string();
    packet
}

fn caveats(checked: &Checked) -> Vec<String> {
    let mut caveats =
        checked.history.as_ref().map_or_else(Vec::new, |it| it.report.caveats.clone());
    if let (Step::Keep, Some(last)) = (checked.step(), checked.seat.last_outcome()) {
        caveats.push(format!(
            "The seat was left running: its outcome and checks are carried over from attempt {}.",
            last.attempt
        ));
    }
    caveats.extend(checked.seat.warnings.iter().cloned());
    caveats
}

fn snapshot_used(attempt: &Attempt<'_>) -> SnapshotUsed {
    let why = match (&attempt.goal.snapshot, attempt.snapshot) {
        (Some(_), _) => "named in `rig restore`",
        (None, Some(_)) => "the newest durable state, saved just before this attempt",
        (None, None) => "a first launch has nothing to restore",
    };
    SnapshotUsed { id: attempt.snapshot, why: why.to_owned() }
}
