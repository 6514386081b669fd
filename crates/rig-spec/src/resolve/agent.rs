//! An `agent.yaml` that has been read, and the part of it that one seat uses.

use std::collections::HashMap;
use std::rc::Rc;

use rig_model::RestorePolicy;

use super::declared::{Category, DeclaredResource};
use super::origin::Origin;
use crate::format::{AgentFile, Preferences, Profile};
use crate::problem::{Located, Report};

pub(super) struct Agent {
    pub name: String,
    pub origin: Origin,
    pub file: AgentFile,
    /// Where each id is in its list of resources.
    pub positions: HashMap<(Category, String), usize>,
}

impl Agent {
    pub(super) fn declared(&self, category: Category, id: &str) -> Option<DeclaredResource<'_>> {
        category.declared(&self.file.resources, *self.positions.get(&(category, id.to_owned()))?)
    }
}

/// An agent as one seat uses it.
pub(super) struct AgentProfile {
    pub agent: Rc<Agent>,
    pub imports: Vec<Rc<Agent>>,
    /// An import could not be read. An id that is not found may be in it, and so is not reported.
    pub has_broken_import: bool,
    /// An index into the agent's profiles. With none, the seat gets all of the agent's resources.
    pub profile: Option<usize>,
}

impl AgentProfile {
    pub(super) fn profile(&self) -> Option<&Profile> {
        self.profile.map(|index| &self.agent.file.profiles[index].1)
    }

    /// The one that wins comes first.
    pub(super) fn preferences(&self) -> impl Iterator<Item = &Preferences> {
        self.profile()
            .map(|profile| &profile.preferences)
            .into_iter()
            .chain([&self.agent.file.defaults])
    }

    /// In the order that they apply.
    pub(super) fn restore_policies(&self) -> impl Iterator<Item = &Located<RestorePolicy>> {
        let of_profile = self
            .profile()
            .into_iter()
            .flat_map(|profile| [&profile.preferences.lifecycle, &profile.lifecycle]);
        [&self.agent.file.defaults.lifecycle]
            .into_iter()
            .chain(of_profile)
            .flat_map(|lifecycle| &lifecycle.restore_policy)
    }
}

/// The last of the layers' restore policies. Reports any that keeps more than an earlier one.
pub(super) fn narrowest_restore_policy<'a>(
    layers: impl Iterator<Item = &'a Located<RestorePolicy>>,
    report: &mut Report,
) -> RestorePolicy {
    let mut inherited = RestorePolicy::ResumeIfPossible;
    for layer in layers {
        if layer.value < inherited {
            let message = format!(
                "`{layer}` would keep more than the agent's `{inherited}`; a restore policy may only narrow"
            );
            report.error(&layer.location, message);
        }
        inherited = inherited.max(layer.value);
    }
    inherited
}
