//! Edges: both ends must be seats, and the start order must have no cycle.

use std::collections::{BTreeMap, BTreeSet};

use rig_model::{Edge, SeatId};

use crate::format::{RigFile, Text};
use crate::problem::{At, Report};

pub(super) fn resolve(rig: &RigFile, report: &mut Report) -> Vec<Edge> {
    let pods = || rig.pods.iter().filter_map(|pod| Some((pod.id.as_ref()?, pod)));
    // As written, so that a seat with some other mistake does not break its edges too.
    let seats: BTreeSet<String> = pods()
        .flat_map(|(id, pod)| {
            pod.members
                .iter()
                .filter_map(move |member| Some(format!("{id}.{}", member.id.as_ref()?)))
        })
        .collect();
    let in_pods = pods().flat_map(|(id, pod)| pod.edges.iter().map(move |edge| (Some(id), edge)));
    let (mut edges, mut seen) = (Vec::new(), BTreeSet::new());
    for (pod, entry) in in_pods.chain(rig.edges.iter().map(|edge| (None, edge))) {
        let [from, to] =
            [&entry.from, &entry.to].map(|end| seat_at(end.as_ref()?, pod, &seats, report));
        if let (Some(kind), Some(from), Some(to)) = (entry.kind, from, to)
            && seen.insert((kind, from.value.clone(), to.value.clone()))
        {
            edges.push(from.place.holding(Edge { kind, from: from.value, to: to.value }));
        }
    }
    report_cycles(&edges, report);
    edges.into_iter().map(|edge| edge.value).collect()
}

fn seat_at(
    end: &Text,
    pod: Option<&Text>,
    seats: &BTreeSet<String>,
    report: &mut Report,
) -> Option<At<SeatId>> {
    let prefix =
        pod.filter(|_| !end.contains('.')).map(|pod| format!("{pod}.")).unwrap_or_default();
    let id = format!("{prefix}{end}");
    if seats.contains(&id) {
        return id.parse().ok().map(|id| end.place.holding(id));
    }
    if report.is_full() {
        return None;
    }
    match seats
        .iter()
        .find(|seat| seat.split_once('.').is_some_and(|(_, member)| member == end.value))
    {
        Some(seat) => {
            report.error(&end.place, format!("unknown seat `{end}`; did you mean `{seat}`?"))
        }
        None => {
            _ = report.unknown(
                end,
                "seat",
                seats.iter().filter_map(|seat| seat.strip_prefix(&prefix)),
            )
        }
    }
    None
}

/// A depth-first walk with its own stack, since a chain may be as long as the rig.
fn report_cycles(edges: &[At<Edge>], report: &mut Report) {
    let mut followers = BTreeMap::<_, Vec<_>>::new();
    for edge in edges.iter().rev() {
        if let Some((first, then)) = edge.start_order() {
            followers.entry(first).or_default().push((then, &edge.place));
        }
    }
    while let Some((&start, _)) = followers.first_key_value() {
        let (mut path, mut on_path) = (vec![start], BTreeSet::from([start]));
        while let Some(&seat) = path.last().filter(|_| !report.is_full()) {
            match followers.get_mut(seat).and_then(Vec::pop) {
                Some((next, _)) if on_path.insert(next) => path.push(next),
                Some((next, place)) => {
                    let cycle = path.iter().skip_while(|seat| **seat != next).chain([&next]);
                    let cycle = cycle.map(|seat| seat.as_str()).collect::<Vec<_>>().join(" -> ");
                    report.error(place, format!("the start order is a cycle; remove an edge or make it `collaborates_with`: {cycle}"));
                }
                None => {
                    followers.remove(seat);
                    on_path.remove(seat);
                    path.pop();
                }
            }
        }
        followers.remove(start);
    }
}
