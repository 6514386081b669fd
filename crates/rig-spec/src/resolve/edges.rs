//! Edges: both ends must be seats, and the start order must have no cycle.

use std::collections::{BTreeMap, BTreeSet};

use rig_model::{Edge, SeatId};

use crate::format::{RigFile, Text};
use crate::problem::{Located, Report};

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
    let mut edges = Vec::new();
    let mut seen = BTreeSet::new();
    for (pod, entry) in in_pods.chain(rig.edges.iter().map(|edge| (None, edge))) {
        let [from, to] =
            [&entry.from, &entry.to].map(|end| seat_at(end.as_ref()?, pod, &seats, report));
        if let (Some(kind), Some(from), Some(to)) = (entry.kind, from, to)
            && seen.insert((kind, from.value.clone(), to.value.clone()))
        {
            edges.push(from.location.attach_to(Edge { kind, from: from.value, to: to.value }));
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
) -> Option<Located<SeatId>> {
    let prefix = match pod {
        Some(pod) if !end.contains('.') => format!("{pod}."),
        _ => String::new(),
    };
    let id = format!("{prefix}{end}");
    if seats.contains(&id) {
        return id.parse().ok().map(|id| end.location.attach_to(id));
    }
    if report.is_full() {
        return None;
    }
    match seats
        .iter()
        .find(|seat| seat.split_once('.').is_some_and(|(_, member)| member == end.value))
    {
        Some(seat) => {
            report.error(&end.location, format!("unknown seat `{end}`; did you mean `{seat}`?"))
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
fn report_cycles(edges: &[Located<Edge>], report: &mut Report) {
    let mut followers = BTreeMap::<_, Vec<_>>::new();
    for edge in edges.iter().rev() {
        if let Some((first, then)) = edge.start_order() {
            followers.entry(first).or_default().push((then, &edge.location));
        }
    }
    while let Some((&start, _)) = followers.first_key_value() {
        let mut path = vec![start];
        let mut on_path = BTreeSet::from([start]);
        while !report.is_full()
            && let Some(&seat) = path.last()
        {
            match followers.get_mut(seat).and_then(Vec::pop) {
                Some((next, _)) if on_path.insert(next) => path.push(next),
                Some((next, location)) => {
                    let cycle = path.iter().skip_while(|seat| **seat != next).chain([&next]);
                    let cycle = cycle.map(|seat| seat.as_str()).collect::<Vec<_>>().join(" -> ");
                    report.error(location, format!("the start order is a cycle; remove an edge or make it `collaborates_with`: {cycle}"));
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
