//! The commands by which a person can help a seat that needs one.

use rig_model::{Address, Dialog, Dilemma, Standing, Status};
use schemars::JsonSchema;
use serde::Serialize;

use super::case::Case;
use super::plan::Step;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Remedy {
    pub command: String,
    pub effect: String,
}

pub(super) fn remedies(case: &Case, standing: &Standing) -> Vec<Remedy> {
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
            let occupant = case.record.as_ref().and_then(|record| record.occupant.as_ref());
            if case.choice.resume.as_ref().zip(occupant).is_some_and(|(asked, own)| asked != own) {
                remedies.push(up(String::new(), "resume its own conversation instead"));
            }
            let is_deleted = case.history.as_ref().is_some_and(|it| it.finding.is_deleted);
            if let Step::Ask { candidates, .. } = &case.step {
                remedies.extend(candidates.iter().map(|token| {
                    up(
                        format!(" --resume {seat}={token}"),
                        if is_deleted {
                            "put it back from the vault"
                        } else {
                            "resume this conversation"
                        },
                    )
                }));
            }
            if !is(Dilemma::ConversationInUse.as_str())
                && !is_deleted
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
            if case.launch.as_ref().is_some_and(|(_, notes)| super::was_withdrawn(notes)) {
                remedies.push(up(format!(" --restart {seat}"), "check it and load it again"));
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
