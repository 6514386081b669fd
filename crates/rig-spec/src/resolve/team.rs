//! The rig as a whole: its roster, and what all seats share.

use std::collections::{BTreeSet, HashMap};

use rig_model::{Env, Explain, Id, SeatId, Team};

use super::paths::is_variable_name;
use super::seat::Shared;
use super::{Origin, Resolver, edges};
use crate::conflicts::conflicts_of;
use crate::format::{self, Map, Parse, RigFile, Text};
use crate::problem::{Invalid, Place};
use crate::yaml::{Node, Value};
use crate::{Conflict, Loaded, limits};

const RESERVED_VARIABLES: [&str; 3] = ["RIG_HOME", "RIG_NAME", "RIG_SEAT"];

impl Resolver<'_> {
    pub(crate) fn into_team(mut self, root: &Node) -> Result<Loaded, Invalid> {
        let resolved = self.rig_file(root).and_then(|rig| self.team(&rig));
        let ((team, conflicts), warnings) = self.report.finish(resolved)?;
        Ok(Loaded { team, warnings, conflicts })
    }

    fn rig_file(&mut self, root: &Node) -> Option<RigFile> {
        if format::is_agent(root) {
            let message =
                "this describes an agent, not a rig; name its folder in a member's `agent_ref`";
            return self.report.refuse(&root.place, message);
        }
        if !matches!(root.value, Value::Map(_)) {
            return self.report.refuse(
                &root.place,
                "this is not a rig spec, which has the keys `name` and `pods`",
            );
        }
        let mut rig = RigFile::parse(root, "rig", &mut self.report)?;
        rig.unflatten(&mut self.report);
        let mut members = rig.pods.iter().flat_map(|pod| &pod.members).peekable();
        if members.peek().is_none() && self.report.first_error().is_none() {
            self.report.error(
                &root.place,
                "the rig has no seats; list at least one under `pods`, in `members`",
            );
        }
        if let Some(extra) = members.nth(limits::SEATS) {
            return self.report.refuse(
                &extra.place,
                format!("the rig is over the limit of {} seats", limits::SEATS),
            );
        }
        Some(rig)
    }

    fn team(&mut self, rig: &RigFile) -> Option<(Team, Vec<Conflict>)> {
        let shared = Shared {
            rig,
            origin: Origin::new(self.spec_folder(), "rig", None),
            env: self.env(&rig.env),
            policy: rig
                .permission_policy
                .as_ref()
                .map(|policy| self.policy(policy))
                .unwrap_or_default(),
        };
        let (mut seats, mut conflicts) = (Vec::new(), Vec::new());
        let (mut pods, mut addresses) = (BTreeSet::new(), HashMap::new());
        for pod in &rig.pods {
            let pod_id = self.id(pod.id.as_ref());
            if let Some(id) = pod.id.as_ref().filter(|id| !pods.insert(id.as_str())) {
                self.report.error(&id.place, format!("there is already a pod `{id}`"));
            }
            for member in &pod.members {
                let id = pod_id
                    .as_ref()
                    .zip(self.id(member.id.as_ref()))
                    .map(|(pod, member)| SeatId::new(pod, &member));
                if let Some((id, written)) = id.as_ref().zip(member.id.as_ref()) {
                    self.claim_address(id, &written.place, &mut addresses);
                }
                let Some(seat) = self.seat(id, member, pod, &shared) else { continue };
                for conflict in conflicts_of(&seat) {
                    self.report.warn(&member.place, &conflict);
                    conflicts.push(conflict);
                }
                seats.push(seat);
            }
        }
        let edges = edges::resolve(rig, &mut self.report);
        let name = self.options.name.clone().or_else(|| Some(rig.name.clone()?.0))?;
        Some((Team { name, spec_path: self.spec_path.clone(), seats, edges }, conflicts))
    }

    fn id(&mut self, written: Option<&Text>) -> Option<Id> {
        let written = written?;
        written
            .parse()
            .map_err(|error: rig_model::NameError| {
                self.report.error(&written.place, format!("{error}. {}", error.hint()))
            })
            .ok()
    }

    fn claim_address(&mut self, id: &SeatId, place: &Place, taken: &mut HashMap<String, SeatId>) {
        let address = format!("{}-{}", id.pod(), id.member());
        match taken.insert(address.clone(), id.clone()) {
            Some(other) if other == *id => {
                self.report.error(place, format!("there is already a seat `{id}`"))
            }
            Some(other) => {
                let message = format!(
                    "`{id}` and `{other}` would both have the address `{address}`; rename one"
                );
                self.report.error(place, message);
            }
            None => {}
        }
    }

    pub(super) fn env(&mut self, written: &Map<Text>) -> Env {
        let mut env = Env::default();
        for (name, value) in written {
            if !is_variable_name(name) {
                let rule = "use letters, digits and `_`, not starting with a digit";
                self.report
                    .error(&name.place, format!("`{name}` is not a valid variable name; {rule}"));
            } else if RESERVED_VARIABLES.contains(&name.as_str()) {
                self.report
                    .error(&name.place, format!("`{name}` is set by rig for each seat; remove it"));
            }
            env.set(name, value.as_str());
        }
        env
    }
}
