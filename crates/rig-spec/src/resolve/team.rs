//! The rig as a whole: its roster, and what all seats share.

use std::collections::{BTreeSet, HashMap};

use rig_model::spec::Conflict;
use rig_model::{Explain, Id, SeatId, Team};

use super::edges;
use super::origin::Origin;
use super::resolver::Resolver;
use super::seat::RigDefaults;
use crate::conflicts::conflicts_of;
use crate::format::{self, Parse, RigFile, Text};
use crate::limits;
use crate::loaded::Loaded;
use crate::problem::{Invalid, Location};
use crate::yaml::{Node, Value};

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
            return self.report.refuse(&root.location, message);
        }
        if !matches!(root.value, Value::Map(_)) {
            return self.report.refuse(
                &root.location,
                "this is not a rig spec, which has the keys `name` and `pods`",
            );
        }
        let mut rig = RigFile::parse(root, "rig", &mut self.report)?;
        rig.unflatten(&mut self.report);
        let mut members = rig.pods.iter().flat_map(|pod| &pod.members).peekable();
        if members.peek().is_none() && self.report.first_error().is_none() {
            self.report.error(
                &root.location,
                "the rig has no seats; list at least one under `pods`, in `members`",
            );
        }
        if let Some(extra) = members.nth(limits::SEATS) {
            return self.report.refuse(
                &extra.location,
                format!("the rig is over the limit of {} seats", limits::SEATS),
            );
        }
        Some(rig)
    }

    fn team(&mut self, rig: &RigFile) -> Option<(Team, Vec<Conflict>)> {
        let rig_defaults = RigDefaults {
            rig,
            origin: Origin::new(self.spec_folder(), "rig", None),
            env: self.env(&rig.env),
            policy: rig
                .permission_policy
                .as_ref()
                .map(|policy| self.policy(policy))
                .unwrap_or_default(),
        };
        let mut seats = Vec::new();
        let mut conflicts = Vec::new();
        let mut pods = BTreeSet::new();
        let mut addresses = HashMap::new();
        for pod in &rig.pods {
            let pod_id = self.id(pod.id.as_ref());
            if let Some(id) = &pod.id
                && !pods.insert(id.as_str())
            {
                self.report.error(&id.location, format!("there is already a pod `{id}`"));
            }
            for member in &pod.members {
                let id = pod_id
                    .as_ref()
                    .zip(self.id(member.id.as_ref()))
                    .map(|(pod, member)| SeatId::new(pod, &member));
                if let Some((id, written)) = id.as_ref().zip(member.id.as_ref()) {
                    self.claim_address(id, &written.location, &mut addresses);
                }
                let Some(seat) = self.seat(id, member, pod, &rig_defaults) else { continue };
                for conflict in conflicts_of(&seat) {
                    self.report.warn(&member.location, &conflict);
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
                self.report.error(&written.location, format!("{error}. {}", error.hint()))
            })
            .ok()
    }

    fn claim_address(
        &mut self,
        id: &SeatId,
        location: &Location,
        taken: &mut HashMap<String, SeatId>,
    ) {
        let address = format!("{}-{}", id.pod(), id.member());
        match taken.insert(address.clone(), id.clone()) {
            Some(other) if other == *id => {
                self.report.error(location, format!("there is already a seat `{id}`"))
            }
            Some(other) => {
                let message = format!(
                    "`{id}` and `{other}` would both have the address `{address}`; rename one"
                );
                self.report.error(location, message);
            }
            None => {}
        }
    }
}
