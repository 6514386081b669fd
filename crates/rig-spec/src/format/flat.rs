//! The older format, which lists `nodes` and has no pods.

use std::mem;

use rig_model::RestorePolicy;

use super::block::block;
use super::rig::{NO_ROLE, NO_WORKSPACE};
use super::{Member, Pod, RigFile, Text};
use crate::problem::{At, Report};

const DEFAULT_POD: &str = "main";

block! {
    FlatNode as "node" requires [id] {
        /// `pod.member`, or a member of the pod `main`.
        id: Option<Text>,
        /// `claude-code`, `codex` or `pi`.
        runtime: Option<Text>,
        /// The model, as the runtime names it.
        model: Option<Text>,
        /// The seat's folder. The default is the spec's folder.
        cwd: Option<Text>,
        /// What a restore does with the conversation.
        restore_policy: Option<At<RestorePolicy>>,
    }
    ignores {
        package_refs: "give the seat an `agent_ref`, in the format with pods",
        role: NO_ROLE,
        surface_hint: "every seat runs in tmux",
        workspace: NO_WORKSPACE,
    }
}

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
                &first.place,
                "a rig has `pods` or `nodes`, not both; move these into a pod",
            );
        }
        // One over the limit is enough for it to be reported.
        for At { value: node, place } in
            mem::take(&mut self.nodes).into_iter().take(crate::limits::SEATS + 1)
        {
            let FlatNode { id: Some(id), runtime, model, cwd, restore_policy } = node else {
                continue;
            };
            let (pod, member) = pod_and_member(&id);
            let member = Member {
                id: Some(id.place.holding(member)),
                runtime,
                model,
                cwd,
                restore_policy,
                ..Member::default()
            };
            let member = place.holding(member);
            match self
                .pods
                .iter_mut()
                .find(|known| known.id.as_ref().is_some_and(|id| id.value == pod))
            {
                Some(pod) => pod.members.push(member),
                None => self.pods.push(Pod {
                    id: Some(id.place.holding(pod.into())),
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
