//! The order in which seats start.

use std::collections::BTreeSet;

use rig_model::{Edge, Seat, SeatId};

/// Indexes into `seats`: the spec's order, but with each seat after those that its edges say
/// start first.
pub(super) fn start_order(seats: &[Seat], edges: &[Edge]) -> Vec<usize> {
    fn add_after_earlier(
        index: usize,
        earlier: &[Vec<usize>],
        seen: &mut BTreeSet<usize>,
        order: &mut Vec<usize>,
    ) {
        if seen.insert(index) {
            earlier[index].iter().for_each(|&first| add_after_earlier(first, earlier, seen, order));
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
    (0..seats.len()).for_each(|index| add_after_earlier(index, &earlier, &mut seen, &mut order));
    order
}

#[cfg(test)]
mod tests {
    use rig_model::EdgeKind;

    use super::*;

    #[test]
    fn edges_order_the_starts() {
        let seats = ["dev.a", "dev.b", "dev.c"]
            .map(|id| Seat::new(id.parse().unwrap(), "agent", "/shop".into()));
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
