//! Chooses which of a seat's conversations to resume. A conversation is never picked just because
//! it is the newest.

use serde::{Deserialize, Serialize};

use crate::ConversationId;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct OccupantCandidate {
    pub token: ConversationId,
    pub was_running: bool,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Occupant {
    /// The seat has had no conversation.
    None,
    Is(ConversationId),
    Ambiguous(Vec<ConversationId>),
}

pub fn choose_occupant(
    recorded: Option<&ConversationId>,
    candidates: &[OccupantCandidate],
) -> Occupant {
    let running: Vec<_> = candidates.iter().filter(|candidate| candidate.was_running).collect();
    match (recorded, candidates, running.as_slice()) {
        (Some(id), _, _) => Occupant::Is(id.clone()),
        (None, [], _) => Occupant::None,
        (None, [only], _) | (None, _, &[only]) => Occupant::Is(only.token.clone()),
        _ => {
            let mut ids: Vec<_> =
                candidates.iter().map(|candidate| candidate.token.clone()).collect();
            ids.sort();
            Occupant::Ambiguous(ids)
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn any_candidates() -> impl Strategy<Value = Vec<OccupantCandidate>> {
        prop::collection::vec(any::<bool>(), 0..5).prop_map(|running| {
            let candidate = |(n, was_running)| OccupantCandidate {
                token: format!("t{n}").parse().unwrap(),
                was_running,
            };
            running.into_iter().enumerate().map(candidate).collect()
        })
    }

    proptest! {
        #[test]
        fn the_recorded_occupant_always_wins(candidates in any_candidates()) {
            let recorded: ConversationId = "recorded".parse().unwrap();
            prop_assert_eq!(choose_occupant(Some(&recorded), &candidates), Occupant::Is(recorded));
        }

        #[test]
        fn order_never_decides((listed, shuffled) in any_candidates()
            .prop_flat_map(|listed| (Just(listed.clone()), Just(listed).prop_shuffle())))
        {
            prop_assert_eq!(choose_occupant(None, &listed), choose_occupant(None, &shuffled));
        }

        #[test]
        fn without_a_record_only_a_sole_candidate_is_chosen(candidates in any_candidates()) {
            let running: Vec<_> = candidates.iter().filter(|c| c.was_running).map(|c| c.token.clone()).collect();
            match choose_occupant(None, &candidates) {
                Occupant::None => prop_assert!(candidates.is_empty()),
                Occupant::Is(id) if candidates.len() == 1 => prop_assert_eq!(&id, &candidates[0].token),
                Occupant::Is(id) => prop_assert_eq!(running, [id]),
                Occupant::Ambiguous(ids) => {
                    prop_assert!(candidates.len() > 1 && running.len() != 1);
                    prop_assert_eq!(ids.len(), candidates.len());
                }
            }
        }
    }
}
