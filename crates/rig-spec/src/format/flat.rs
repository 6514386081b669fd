//! The older format, which lists `nodes` and has no pods.

use std::mem;

use super::rig::{FlatNode, Member, Pod, RigFile};
use crate::limits;
use crate::problem::{Located, Report};

const DEFAULT_POD: &str = "main";

fn pod_and_member(id: &str) -> (&str, String) {
    let (pod, member) = id.split_once('.').unwrap_or((DEFAULT_POD, id));
    (pod, member.replace('.', "_"))
}

impl RigFile {
    /// Rewrites `nodes`, if there are any, as pods.
    pub(crate) fn unflatten(&mut self, report: &mut Report) {
        let Some(first) = self.nodes.first() else { return };
        if !self.pods.is_empty() {
            return report.error(
                &first.location,
                "a rig has `pods` or `nodes`, not both; move these into a pod",
            );
        }
        // One over the limit is enough for it to be reported.
        for Located { value: node, location } in
            mem::take(&mut self.nodes).into_iter().take(limits::SEATS + 1)
        {
            let FlatNode { id: Some(id), runtime, model, cwd, restore_policy } = node else {
                continue;
            };
            let (pod, member) = pod_and_member(&id);
            let member = Member {
                id: Some(id.location.attach_to(member)),
                runtime,
                model,
                cwd,
                restore_policy,
                ..Member::default()
            };
            let member = location.attach_to(member);
            match self
                .pods
                .iter_mut()
                .find(|known| known.id.as_ref().is_some_and(|id| id.value == pod))
            {
                Some(pod) => pod.members.push(member),
                None => self.pods.push(Pod {
                    id: Some(id.location.attach_to(pod.into())),
                    members: vec![member],
                    ..Pod::default()
                }),
            }
        }
        for end in self.edges.iter_mut().flat_map(|edge| [&mut edge.from, &mut edge.to]).flatten() {
            let (pod, member) = pod_and_member(end);
            end.value = format!("{pod}.{member}");
        }
    }
}
