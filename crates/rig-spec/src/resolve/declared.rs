//! The resources that an agent declares, so that all five kinds can be handled alike.

use crate::format::{Name, PathResource, Plugin, Resources, RuntimeResource, Text, Uses};
use crate::problem::Located;

rig_model::words! {
    pub(super) enum Category {
        Skill = "skill",
        Guidance = "guidance file",
        Subagent = "subagent",
        Plugin = "plugin",
        Runtime = "runtime resource",
    }
}

/// One entry of an agent's `resources`.
#[derive(Clone, Copy)]
pub(super) enum DeclaredResource<'a> {
    Skill(&'a PathResource),
    Guidance(&'a PathResource),
    Subagent(&'a PathResource),
    Plugin(&'a Plugin),
    Runtime(&'a RuntimeResource),
}

impl<'a> DeclaredResource<'a> {
    pub(super) fn id(self) -> Option<&'a Located<Name>> {
        match self {
            Self::Skill(entry) | Self::Guidance(entry) | Self::Subagent(entry) => entry.id.as_ref(),
            Self::Plugin(entry) => entry.id.as_ref(),
            Self::Runtime(entry) => entry.id.as_ref(),
        }
    }

    pub(super) fn name(self) -> Option<&'a str> {
        self.id().map(|id| id.0.as_str())
    }
}

impl Category {
    pub(super) fn declared(
        self,
        resources: &Resources,
        position: usize,
    ) -> Option<DeclaredResource<'_>> {
        match self {
            Self::Skill => resources.skills.get(position).map(DeclaredResource::Skill),
            Self::Guidance => resources.guidance.get(position).map(DeclaredResource::Guidance),
            Self::Subagent => resources.subagents.get(position).map(DeclaredResource::Subagent),
            Self::Plugin => resources.plugins.get(position).map(DeclaredResource::Plugin),
            Self::Runtime => {
                resources.runtime_resources.get(position).map(DeclaredResource::Runtime)
            }
        }
    }

    pub(super) fn all_declared(
        self,
        resources: &Resources,
    ) -> impl Iterator<Item = DeclaredResource<'_>> {
        (0..).map_while(move |position| self.declared(resources, position))
    }

    pub(super) fn used(self, uses: &Uses) -> &[Text] {
        match self {
            Self::Skill => &uses.skills,
            Self::Guidance => &uses.guidance,
            Self::Subagent => &uses.subagents,
            Self::Plugin => &uses.plugins,
            Self::Runtime => &uses.runtime_resources,
        }
    }
}
