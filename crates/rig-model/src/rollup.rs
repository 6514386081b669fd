//! One word for a whole rig, from its seats' outcomes.

use crate::OutcomeKind;

crate::words! {
    pub enum RigResult {
        FullyRestored = "fully_restored",
        PartiallyRestored = "partially_restored",
        Failed = "failed",
    }
}

/// What the rollup needs to know of a seat.
#[derive(Debug, Clone, Copy)]
pub struct SeatResult {
    pub status: OutcomeKind,
    pub is_agent: bool,
    pub has_loss: bool,
    /// A first launch restores nothing, so it only has to come up.
    pub is_first_launch: bool,
}

impl SeatResult {
    /// A seat that needs attention is left running, or is not known to be dead.
    fn is_alive(&self) -> bool {
        !matches!(self.status, OutcomeKind::Failed | OutcomeKind::AwaitingDecision)
    }

    fn is_fully_restored(&self) -> bool {
        match self.status {
            OutcomeKind::Resumed => true,
            OutcomeKind::OperatorRecovered => !self.has_loss,
            OutcomeKind::Fresh => !self.is_agent || self.is_first_launch,
            OutcomeKind::AwaitingDecision
            | OutcomeKind::AttentionRequired
            | OutcomeKind::Failed => false,
        }
    }
}

/// `None` when there was nothing to restore.
pub fn rollup(seats: &[SeatResult]) -> Option<RigResult> {
    if seats.iter().all(|seat| seat.is_first_launch) {
        return None;
    }
    let has_agents = seats.iter().any(|seat| seat.is_agent);
    // A live terminal does not save a rig whose agents are all dead.
    let is_alive = seats.iter().any(|seat| seat.is_alive() && (seat.is_agent || !has_agents));
    Some(if !is_alive {
        RigResult::Failed
    } else if seats.iter().all(SeatResult::is_fully_restored) {
        RigResult::FullyRestored
    } else {
        RigResult::PartiallyRestored
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn any_seat() -> impl Strategy<Value = SeatResult> {
        (prop::sample::select(OutcomeKind::ALL), any::<bool>(), any::<bool>()).prop_map(
            |(status, is_agent, has_loss)| SeatResult {
                status,
                is_agent,
                has_loss,
                is_first_launch: false,
            },
        )
    }

    fn any_rig() -> impl Strategy<Value = Vec<SeatResult>> {
        prop::collection::vec(any_seat(), 1..5)
    }

    proptest! {
        #[test]
        fn fully_restored_means_that_no_agent_forgot_anything(seats in any_rig()) {
            let all_back = seats.iter().all(|seat| {
                seat.status == OutcomeKind::Resumed
                    || (seat.status == OutcomeKind::OperatorRecovered && !seat.has_loss)
                    || (seat.status == OutcomeKind::Fresh && !seat.is_agent)
            });
            prop_assert_eq!(rollup(&seats) == Some(RigResult::FullyRestored), all_back);
        }

        #[test]
        fn failed_means_that_nothing_or_no_agent_is_alive(seats in any_rig()) {
            let dead = |seat: &SeatResult| [OutcomeKind::Failed, OutcomeKind::AwaitingDecision].contains(&seat.status);
            let agents: Vec<_> = seats.iter().copied().filter(|seat| seat.is_agent).collect();
            let expected = seats.iter().all(dead) || (!agents.is_empty() && agents.iter().all(dead));
            prop_assert_eq!(rollup(&seats) == Some(RigResult::Failed), expected);
        }

        #[test]
        fn a_first_launch_that_needs_a_person_spoils_any_restore(seats in any_rig(), added in any_seat()) {
            let grown: Vec<_> = seats.into_iter().chain([SeatResult { is_first_launch: true, ..added }]).collect();
            prop_assert!(!added.status.needs_a_person() || rollup(&grown) != Some(RigResult::FullyRestored));
        }

        #[test]
        fn a_healthy_first_launch_neither_spoils_a_restore_nor_completes_one(seats in any_rig()) {
            let added = SeatResult { status: OutcomeKind::Fresh, is_agent: true, has_loss: false, is_first_launch: true };
            let grown: Vec<_> = seats.iter().rev().copied().chain([added]).collect();
            let expected = rollup(&seats).map(|result| match result {
                RigResult::Failed => RigResult::PartiallyRestored,
                other => other,
            });
            prop_assert_eq!(rollup(&grown), expected);
            prop_assert_eq!(rollup(&[added]), None);
        }
    }
}
