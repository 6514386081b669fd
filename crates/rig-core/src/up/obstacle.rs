//! Names what stands in a seat's way. What a person can do about it is decided by
//! [`Offer::for_obstacle`], for the CLI's commands and the dashboard's choices alike.

use rig_api::{Obstacle, Offer};
use rig_model::{DecisionReason, Dialog, OutcomeKind, OutcomeReason};

use super::check::History;
use super::conclude::Concluded;
use super::plan::{SeatAttempt, Step};

/// What is known of a seat, besides its outcome.
pub(super) struct Situation<'a> {
    pub seat: &'a SeatAttempt,
    pub step: &'a Step,
    history: Option<&'a History>,
    /// Whether its runtime may have loaded other files than those that were checked.
    must_reload: bool,
    has_screen: bool,
}

impl<'a> Situation<'a> {
    /// For a seat that has not been launched.
    pub(super) fn new(seat: &'a SeatAttempt, step: &'a Step, history: Option<&'a History>) -> Self {
        Self { seat, step, history, must_reload: false, has_screen: false }
    }

    pub(super) fn after(Concluded { checked, launch, conclusion, .. }: &'a Concluded) -> Self {
        Self {
            must_reload: launch.as_ref().is_some_and(|it| it.notes.is_history_check_withdrawn()),
            has_screen: conclusion.last_screen.is_some(),
            ..Self::new(&checked.seat, checked.step(), checked.history.as_ref())
        }
    }

    /// What a person can do if the seat has this outcome.
    pub(super) fn offers(&self, status: OutcomeKind, reason: Option<&OutcomeReason>) -> Vec<Offer> {
        let asked_for = self.seat.choice.resume.as_ref();
        let obstacle = match status {
            OutcomeKind::Resumed | OutcomeKind::Fresh | OutcomeKind::OperatorRecovered => {
                return Vec::new();
            }
            OutcomeKind::AwaitingDecision => Obstacle::Decision {
                is_in_use: reason
                    == Some(&OutcomeReason::Decision(DecisionReason::ConversationInUse)),
                has_another: asked_for
                    .zip(self.seat.occupant())
                    .is_some_and(|(asked, own)| asked != own),
                candidates: match self.step {
                    Step::Ask { candidates, .. } => candidates.clone(),
                    _ => Vec::new(),
                },
                is_deleted: self.history.is_some_and(|it| it.report.is_deleted),
                can_accept_loss: self.history.is_some_and(History::can_accept_loss),
            },
            OutcomeKind::AttentionRequired if matches!(self.step, Step::Leave(_)) => {
                Obstacle::StateUnknown
            }
            OutcomeKind::AttentionRequired => Obstacle::Unverified {
                // If it still asks although the rig is trusted, only a person can answer.
                asks_for_trust: reason == Some(&OutcomeReason::Dialog(Dialog::Trust))
                    && !self.seat.is_trusted,
                must_reload: self.must_reload,
            },
            OutcomeKind::Failed => Obstacle::Failed { has_screen: self.has_screen },
        };
        Offer::for_obstacle(&obstacle, asked_for)
    }
}
