//! Which of a seat's conversations is the one to resume. Never the most recent for being so.

use serde::{Deserialize, Serialize};

use crate::Token;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Candidate {
    pub token: Token,
    pub was_running: bool,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Occupant {
    /// The seat has had no conversation.
    None,
    Is(Token),
    Ambiguous(Vec<Token>),
}

pub fn choose_occupant(recorded: Option<&Token>, candidates: &[Candidate]) -> Occupant {
    let running: Vec<_> = candidates.iter().filter(|candidate| candidate.was_running).collect();
    match (recorded, candidates, running.as_slice()) {
        (Some(token), _, _) => Occupant::Is(token.clone()),
        (None, [], _) => Occupant::None,
        (None, [only], _) | (None, _, &[only]) => Occupant::Is(only.token.clone()),
        _ => {
            let mut tokens: Vec<_> =
                candidates.iter().map(|candidate| candidate.token.clone()).collect();
            tokens.sort();
            Occupant::Ambiguous(tokens)
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn any_candidates() -> impl Strategy<Value = Vec<Candidate>> {
        prop::collection::vec(any::<bool>(), 0..5).prop_map(|running| {
            let candidate = |(n, was_running)| Candidate {
                token: format!("t{n}").parse().unwrap(),
                was_running,
            };
            running.into_iter().enumerate().map(candidate).collect()
        })
    }

    proptest! {
        #[test]
        fn the_recorded_occupant_always_wins(candidates in any_candidates()) {
            let recorded: Token = "recorded".parse().unwrap();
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
                Occupant::Is(token) if candidates.len() == 1 => prop_assert_eq!(&token, &candidates[0].token),
                Occupant::Is(token) => prop_assert_eq!(running, [token]),
                Occupant::Ambiguous(tokens) => {
                    prop_assert!(candidates.len() > 1 && running.len() != 1);
                    prop_assert_eq!(tokens.len(), candidates.len());
                }
            }
        }
    }
}
