//! What stood in a seat's way, and the commands by which a person can help it.

use rig_api::{Obstacle, Offer, Remedy};
use rig_model::{DecisionReason, Dialog, OutcomeSummary, Status};

use super::case::Case;
use super::plan::Step;
use super::recheck::was_withdrawn;

pub(super) fn remedies(case: &Case, standing: &OutcomeSummary) -> Vec<Remedy> {
    let Some(obstacle) = obstacle(case, standing) else { return Vec::new() };
    let offers = Offer::for_obstacle(&obstacle, case.choice.resume.as_ref());
    offers.iter().map(|offer| offer.remedy(&case.address)).collect()
}

fn obstacle(case: &Case, standing: &OutcomeSummary) -> Option<Obstacle> {
    let is = |reason: &str| standing.reason.as_deref() == Some(reason);
    let occupant = case.record.as_ref().and_then(|record| record.occupant.as_ref());
    Some(match standing.status {
        Status::AwaitingDecision => Obstacle::Decision {
            is_in_use: is(DecisionReason::ConversationInUse.as_str()),
            has_another: case
                .choice
                .resume
                .as_ref()
                .zip(occupant)
                .is_some_and(|(asked, own)| asked != own),
            candidates: match &case.step {
                Step::Ask { candidates, .. } => candidates.clone(),
                _ => Vec::new(),
            },
            is_deleted: case.history.as_ref().is_some_and(|it| it.finding.is_deleted),
            can_accept_loss: case.history.as_ref().is_some_and(|it| it.can_accept_loss()),
        },
        Status::AttentionRequired if matches!(case.step, Step::Leave(_)) => Obstacle::StateUnknown,
        Status::AttentionRequired => Obstacle::Unverified {
            asks_for_trust: is(Dialog::Trust.as_str()),
            must_reload: case.launch.as_ref().is_some_and(|(_, notes)| was_withdrawn(notes)),
        },
        Status::Failed => Obstacle::Failed { has_screen: case.findings.last_screen.is_some() },
        Status::Resumed | Status::Fresh | Status::OperatorRecovered => return None,
    })
}
