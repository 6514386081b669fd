//! Decides what to do with one seat. Never calls tmux, the clock or the store.

use rig_model::{
    ConversationId, DecisionReason, Dialog, FreshReason, Occupant, OutcomeReason, RestorePolicy,
    Seat,
};
use rig_store::{LaunchKind, SeatRecord};

use super::choice::{Choice, Restart};
use crate::liveness::Liveness;

pub(super) struct Facts<'a> {
    pub spec: &'a Seat,
    pub is_agent: bool,
    pub record: Option<&'a SeatRecord>,
    pub liveness: &'a Liveness,
    pub occupant: Occupant,
    /// The runtime of the conversation that would be resumed, where it is on record.
    pub conversation_runtime: Option<&'a str>,
    pub choice: &'a Choice,
    pub is_trusted: bool,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Step {
    /// It is alive, and its outcome stands.
    Keep,
    /// It is alive, but the attempt that launched it did not get as far as its outcome.
    TakeOver,
    /// Its state or its history cannot be told, for this reason, so it is left alone.
    Leave(String),
    Fresh {
        because: FreshReason,
        replaces: Option<ConversationId>,
    },
    Resume(ConversationId),
    /// Nothing is launched until a person decides.
    Ask {
        reason: DecisionReason,
        detail: String,
        /// The conversations that the person may name with `--resume`.
        candidates: Vec<ConversationId>,
    },
}

impl Step {
    pub(crate) fn ask(reason: DecisionReason, detail: String) -> Self {
        Self::Ask { reason, detail, candidates: Vec::new() }
    }

    /// The conversation that this step resumes or replaces.
    pub(crate) fn conversation(&self) -> Option<&ConversationId> {
        match self {
            Self::Resume(token) | Self::Fresh { replaces: Some(token), .. } => Some(token),
            _ => None,
        }
    }
}

impl Facts<'_> {
    /// Whether the seat has never come up and has no conversation, so that it restores nothing.
    pub(super) fn is_first_launch(&self) -> bool {
        self.occupant == Occupant::None
            && self.choice.resume.is_none()
            && !self.record.is_some_and(|it| it.has_run)
    }

    /// Whether its agent ran without ever showing which conversation it held. Someone may have
    /// worked in that conversation, so calling the seat unused would be a guess.
    fn ran_unidentified(&self) -> bool {
        let last = self.record.and_then(|it| it.outcome.as_ref()?.summary.reason.as_ref());
        let is_still_undecided =
            last == Some(&OutcomeReason::Decision(DecisionReason::OccupantAmbiguous));
        self.is_agent
            && (self.reason_of_launch() == Some(&OutcomeReason::Unverified) || is_still_undecided)
    }

    /// Whether the last launch replaced this conversation with one whose id the runtime chose.
    fn was_replaced_by_unknown(&self, token: &ConversationId) -> bool {
        let launch = self.record.and_then(|record| record.launch.as_ref());
        launch.is_some_and(|it| it.replaces.as_ref() == Some(token) && it.purpose.token().is_none())
    }

    /// The reason of the last launch's outcome. A repair shell's says nothing of the seat.
    fn reason_of_launch(&self) -> Option<&OutcomeReason> {
        let record = self.record?;
        match record.launch.as_ref()?.kind {
            LaunchKind::Seat => record.outcome_of_launch()?.reason.as_ref(),
            LaunchKind::RepairShell => None,
        }
    }
}

pub(super) fn choose_step(facts: &Facts<'_>) -> Step {
    match facts.liveness {
        Liveness::Unknown(why) => Step::Leave(why.clone()),
        Liveness::Alive if facts.choice.restart.is_none() => for_live_seat(facts),
        Liveness::Alive | Liveness::Dead => for_dead_seat(facts),
    }
}

fn for_live_seat(facts: &Facts<'_>) -> Step {
    let has_outcome = facts.record.and_then(SeatRecord::outcome_of_launch).is_some();
    let can_now_answer =
        facts.is_trusted && facts.reason_of_launch() == Some(&OutcomeReason::Dialog(Dialog::Trust));
    if has_outcome && !can_now_answer { Step::Keep } else { Step::TakeOver }
}

fn for_dead_seat(facts: &Facts<'_>) -> Step {
    if let Some(token) = &facts.choice.resume {
        return resume(facts, token);
    }
    let may_resume = facts.choice.restart == Some(Restart::Requested)
        || facts.spec.restore_policy == RestorePolicy::ResumeIfPossible;
    let wants_to_resume = may_resume && !facts.choice.fresh;
    let is_in_doubt = wants_to_resume && facts.ran_unidentified();
    let ask_which = |detail, candidates| Step::Ask {
        reason: DecisionReason::OccupantAmbiguous,
        detail,
        candidates,
    };
    let fresh = |because| match &facts.occupant {
        Occupant::Is(token) => Step::Fresh { because, replaces: Some(token.clone()) },
        Occupant::None | Occupant::Ambiguous(_) => Step::Fresh { because, replaces: None },
    };
    match &facts.occupant {
        Occupant::None if is_in_doubt => ask_which(
            "its last launch never showed which conversation it held".to_owned(),
            Vec::new(),
        ),
        Occupant::Is(token) if is_in_doubt && facts.was_replaced_by_unknown(token) => ask_which(
            format!(
                "its last launch began a conversation in place of {token}, and never showed which"
            ),
            vec![token.clone()],
        ),
        _ if facts.is_first_launch() => fresh(FreshReason::FirstLaunch),
        _ if facts.choice.fresh => fresh(FreshReason::Requested),
        Occupant::None if !facts.is_agent => fresh(FreshReason::Terminal),
        _ if !wants_to_resume => fresh(FreshReason::Policy),
        Occupant::None => fresh(FreshReason::NeverUsed),
        Occupant::Is(token) => resume(facts, token),
        Occupant::Ambiguous(tokens) => ask_which(
            format!(
                "it has had {} conversations, and none is on record as its occupant",
                tokens.len()
            ),
            tokens.clone(),
        ),
    }
}

fn resume(facts: &Facts<'_>, token: &ConversationId) -> Step {
    let runtime = facts.spec.runtime.as_str();
    match facts.conversation_runtime {
        Some(former) if former != runtime => Step::ask(
            DecisionReason::RuntimeChanged,
            format!("conversation {token} belongs to {former}, and the seat now runs {runtime}"),
        ),
        _ => Step::Resume(token.clone()),
    }
}
