//! Decides what to do with each seat. Never calls tmux, the clock or the store.

use std::collections::BTreeSet;

use rig_model::{
    ConversationId, DecisionReason, Dialog, Edge, FreshReason, Occupant, RestorePolicy, Seat,
    SeatId, UNVERIFIED,
};
use rig_store::SeatRecord;

use crate::liveness::Life;

/// What a person chose for one seat on the command line.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Choice {
    pub fresh: bool,
    pub accept_loss: bool,
    /// The transcript on disk is the person's own edit, and is not to be repaired.
    pub as_is: bool,
    pub restart: bool,
    /// A restart is not a restore, so the restore policy does not cost it its conversation.
    pub overrides_policy: bool,
    pub resume: Option<ConversationId>,
    /// Whether the person vouches that no process that we cannot see into has it open.
    pub is_vouched_for: bool,
}

pub(crate) struct Facts<'a> {
    pub seat: &'a Seat,
    pub is_agent: bool,
    pub record: Option<&'a SeatRecord>,
    pub life: &'a Life,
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
    Finish,
    /// Whether it is alive is not known, so it is left alone.
    Leave(String),
    Fresh {
        because: FreshReason,
        replaces: Option<ConversationId>,
    },
    Resume(ConversationId),
    Ask {
        dilemma: DecisionReason,
        detail: String,
        candidates: Vec<ConversationId>,
    },
}

impl Step {
    /// The conversation that the seat's packet describes, if the step names one.
    pub(crate) fn conversation(&self) -> Option<&ConversationId> {
        match self {
            Self::Resume(token) | Self::Fresh { replaces: Some(token), .. } => Some(token),
            _ => None,
        }
    }
}

impl Facts<'_> {
    /// A seat that has never come up, and has no conversation, restores nothing.
    pub(crate) fn is_first_launch(&self) -> bool {
        self.occupant == Occupant::None
            && self.choice.resume.is_none()
            && !self.record.is_some_and(|it| it.has_run)
    }

    /// Whether the last launch left this conversation for one whose token only its runtime knew.
    fn was_replaced_unseen(&self, token: &ConversationId) -> bool {
        let launch = self.record.and_then(|record| record.launch.as_ref());
        launch.is_some_and(|it| it.replaces.as_ref() == Some(token) && it.purpose.token().is_none())
    }

    fn is_still_undecided(&self) -> bool {
        let settled = self.record.and_then(|record| record.settled.as_ref());
        settled.is_some_and(|it| {
            it.standing.reason.as_deref() == Some(DecisionReason::OccupantAmbiguous.as_str())
        })
    }

    fn last_reason(&self) -> Option<&str> {
        let record =
            self.record.filter(|it| it.launch.as_ref().is_some_and(|launch| !launch.is_shell))?;
        record.standing_of_launch()?.reason.as_deref()
    }
}

pub(crate) fn choose(facts: &Facts<'_>) -> Step {
    match facts.life {
        Life::Unknown(why) => Step::Leave(why.clone()),
        Life::Alive if !facts.choice.restart => for_live_seat(facts),
        Life::Alive | Life::Dead => for_dead_seat(facts),
    }
}

fn for_live_seat(facts: &Facts<'_>) -> Step {
    let is_settled = facts.record.and_then(SeatRecord::standing_of_launch).is_some();
    let can_now_answer = facts.is_trusted && facts.last_reason() == Some(Dialog::Trust.as_str());
    if is_settled && !can_now_answer { Step::Keep } else { Step::Finish }
}

fn for_dead_seat(facts: &Facts<'_>) -> Step {
    let occupant = match &facts.occupant {
        Occupant::Is(token) => Some(token),
        Occupant::None | Occupant::Ambiguous(_) => None,
    };
    let fresh = |because| Step::Fresh { because, replaces: occupant.cloned() };
    let ask = |dilemma, detail, candidates| Step::Ask { dilemma, detail, candidates };
    let runtime = facts.seat.runtime.as_str();
    let resume = |token: &ConversationId| match facts.conversation_runtime {
        Some(former) if former != runtime => ask(
            DecisionReason::RuntimeChanged,
            format!("conversation {token} belongs to {former}, and the seat now runs {runtime}"),
            Vec::new(),
        ),
        _ => Step::Resume(token.clone()),
    };

    if let Some(token) = &facts.choice.resume {
        return resume(token);
    }
    let may_resume = facts.choice.overrides_policy
        || facts.seat.restore_policy == RestorePolicy::ResumeIfPossible;
    let wants_to_resume = may_resume && !facts.choice.fresh;
    // It may have been worked in, so calling it unused would be a guess.
    let ran_unidentified =
        facts.is_agent && (facts.last_reason() == Some(UNVERIFIED) || facts.is_still_undecided());
    match &facts.occupant {
        Occupant::None if wants_to_resume && ran_unidentified => ask(
            DecisionReason::OccupantAmbiguous,
            "its last launch never showed which conversation it held".to_owned(),
            Vec::new(),
        ),
        Occupant::Is(token)
            if wants_to_resume && ran_unidentified && facts.was_replaced_unseen(token) =>
        {
            ask(
                DecisionReason::OccupantAmbiguous,
                format!(
                    "its last launch began a conversation in place of {token}, and never showed which"
                ),
                vec![token.clone()],
            )
        }
        _ if facts.is_first_launch() => fresh(FreshReason::FirstLaunch),
        _ if facts.choice.fresh => fresh(FreshReason::Requested),
        Occupant::None if !facts.is_agent => fresh(FreshReason::Terminal),
        _ if !wants_to_resume => fresh(FreshReason::Policy),
        Occupant::None => fresh(FreshReason::NeverUsed),
        Occupant::Is(token) => resume(token),
        Occupant::Ambiguous(tokens) => ask(
            DecisionReason::OccupantAmbiguous,
            format!(
                "it has had {} conversations, and none is on record as its occupant",
                tokens.len()
            ),
            tokens.clone(),
        ),
    }
}

/// The spec's order, but with each seat after those that its edges say start first.
pub(crate) fn start_order(seats: &[Seat], edges: &[Edge]) -> Vec<usize> {
    fn place(
        index: usize,
        earlier: &[Vec<usize>],
        seen: &mut BTreeSet<usize>,
        order: &mut Vec<usize>,
    ) {
        if seen.insert(index) {
            earlier[index].iter().for_each(|&first| place(first, earlier, seen, order));
            order.push(index);
        }
    }

    let position = |id: &SeatId| seats.iter().position(|seat| seat.id == *id);
    let mut earlier = vec![Vec::new(); seats.len()];
    for (first, then) in edges.iter().filter_map(Edge::start_order) {
        if let (Some(first), Some(then)) = (position(first), position(then)) {
            earlier[then].push(first);
        }
    }
    let (mut seen, mut order) = (BTreeSet::new(), Vec::new());
    (0..seats.len()).for_each(|index| place(index, &earlier, &mut seen, &mut order));
    order
}

#[cfg(test)]
mod tests {
    use rig_model::EdgeKind;

    use super::*;

    fn seat(id: &str) -> Seat {
        Seat::new(id.parse().unwrap(), "agent", "/shop".into())
    }

    fn token(text: &str) -> ConversationId {
        text.parse().unwrap()
    }

    /// The step for a dead agent seat whose occupant is `old`, after `change`.
    fn step(seat: &Seat, choice: &Choice, change: impl FnOnce(&mut Facts<'_>)) -> Step {
        let mut facts = Facts {
            seat,
            is_agent: true,
            record: None,
            life: &Life::Dead,
            occupant: Occupant::Is(token("old")),
            conversation_runtime: Some("agent"),
            choice,
            is_trusted: false,
        };
        change(&mut facts);
        choose(&facts)
    }

    #[test]
    fn a_conversation_is_replaced_only_on_request_or_by_policy() {
        let (plain, none) = (seat("dev.a"), Choice::default());
        let replaced = |because| Step::Fresh { because, replaces: Some(token("old")) };
        assert_eq!(step(&plain, &none, |_| ()), Step::Resume(token("old")));
        assert_eq!(
            step(&plain, &Choice { fresh: true, ..none.clone() }, |_| ()),
            replaced(FreshReason::Requested)
        );
        let forgetful = Seat { restore_policy: RestorePolicy::RelaunchFresh, ..plain };
        assert_eq!(step(&forgetful, &none, |_| ()), replaced(FreshReason::Policy));
        assert_eq!(
            step(&forgetful, &Choice { overrides_policy: true, ..none }, |_| ()),
            Step::Resume(token("old"))
        );
    }

    #[test]
    fn a_guess_is_left_to_a_person() {
        let (seat, none) = (seat("dev.a"), Choice::default());
        let moved = step(&seat, &none, |facts| facts.conversation_runtime = Some("another"));
        assert!(matches!(moved, Step::Ask { dilemma: DecisionReason::RuntimeChanged, .. }));
        let to_terminal = step(&seat, &none, |facts| {
            (facts.is_agent, facts.conversation_runtime) = (false, Some("x"))
        });
        assert!(matches!(to_terminal, Step::Ask { dilemma: DecisionReason::RuntimeChanged, .. }));

        let ambiguous = |facts: &mut Facts<'_>| {
            facts.occupant = Occupant::Ambiguous(vec![token("a"), token("b")])
        };
        assert!(
            matches!(step(&seat, &none, ambiguous), Step::Ask { candidates, .. } if candidates.len() == 2)
        );
        let picked = Choice { resume: Some(token("b")), ..none };
        assert_eq!(step(&seat, &picked, ambiguous), Step::Resume(token("b")));
    }

    #[test]
    fn no_choice_launches_a_seat_that_may_be_alive() {
        static UNKNOWN: Life = Life::Unknown(String::new());
        let everything = Choice {
            fresh: true,
            accept_loss: true,
            as_is: true,
            restart: true,
            overrides_policy: true,
            is_vouched_for: true,
            resume: Some(token("b")),
        };
        assert!(matches!(
            step(&seat("dev.a"), &everything, |facts| facts.life = &UNKNOWN),
            Step::Leave(_)
        ));
    }

    #[test]
    fn edges_order_the_starts() {
        let seats = ["dev.a", "dev.b", "dev.c"].map(seat);
        let edge = |kind, from: usize, to: usize| Edge {
            kind,
            from: seats[from].id.clone(),
            to: seats[to].id.clone(),
        };
        let edges = [
            edge(EdgeKind::DelegatesTo, 1, 0),
            edge(EdgeKind::SpawnedBy, 1, 2),
            edge(EdgeKind::CanObserve, 0, 2),
        ];
        assert_eq!(start_order(&seats, &edges), [2, 1, 0]);
    }
}
