//! Looking up the ids that a profile uses.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use rig_model::{RigName, nearest};

use super::agents::{Agent, Role};
use super::startup::Material;
use super::{Origin, Resolver};
use crate::conflicts::SKILL_FILE;
use crate::format::{Name, PathResource, Plugin, Resources, RuntimeResource, Text, Uses};
use crate::problem::At;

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
pub(super) enum Offer<'a> {
    Skill(&'a PathResource),
    Guidance(&'a PathResource),
    Subagent(&'a PathResource),
    Plugin(&'a Plugin),
    Runtime(&'a RuntimeResource),
}

impl<'a> Offer<'a> {
    pub(super) fn id(self) -> Option<&'a At<Name>> {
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
    pub(super) fn offer(self, resources: &Resources, position: usize) -> Option<Offer<'_>> {
        match self {
            Self::Skill => resources.skills.get(position).map(Offer::Skill),
            Self::Guidance => resources.guidance.get(position).map(Offer::Guidance),
            Self::Subagent => resources.subagents.get(position).map(Offer::Subagent),
            Self::Plugin => resources.plugins.get(position).map(Offer::Plugin),
            Self::Runtime => resources.runtime_resources.get(position).map(Offer::Runtime),
        }
    }

    pub(super) fn offers(self, resources: &Resources) -> impl Iterator<Item = Offer<'_>> {
        (0..).map_while(move |position| self.offer(resources, position))
    }

    fn used(self, uses: &Uses) -> &[Text] {
        match self {
            Self::Skill => &uses.skills,
            Self::Guidance => &uses.guidance,
            Self::Subagent => &uses.subagents,
            Self::Plugin => &uses.plugins,
            Self::Runtime => &uses.runtime_resources,
        }
    }
}

impl Resolver<'_> {
    /// Without a `runtime`, the resources of every runtime are read.
    pub(super) fn add_role(
        &mut self,
        role: &Role,
        runtime: Option<&str>,
        cwd: &Path,
        material: &mut Material,
    ) {
        let Agent { origin, file, .. } = &*role.agent;
        for &category in Category::ALL {
            match role.profile() {
                Some(profile) => {
                    for id in category.used(&profile.uses) {
                        self.add_used(id, category, role, runtime, cwd, material);
                    }
                }
                None => {
                    for offer in category.offers(&file.resources) {
                        self.add_offer(offer, origin, runtime, material);
                    }
                }
            }
        }
        for layer in
            [&file.startup].into_iter().chain(role.profile().map(|profile| &profile.startup))
        {
            self.add_startup(layer, origin, material);
        }
    }

    fn add_used(
        &mut self,
        used: &Text,
        category: Category,
        role: &Role,
        runtime: Option<&str>,
        cwd: &Path,
        material: &mut Material,
    ) -> Option<()> {
        self.embed(0, &used.place)?;
        let (source, id) =
            used.rsplit_once(':').map_or((None, used.as_str()), |(source, id)| (Some(source), id));
        let all = || [&role.agent].into_iter().chain(&role.imports);
        let agents: Vec<_> =
            all().filter(|agent| source.is_none_or(|source| source == agent.name)).collect();
        let mut is_found = false;
        for agent in &agents {
            if let Some(offer) = agent.offer(category, id) {
                self.add_offer(offer, &agent.origin, runtime, material);
                is_found = true;
                // The agent's own resource settles it. Among imports, each is loaded and they clash.
                if Rc::ptr_eq(agent, &role.agent) {
                    break;
                }
            }
        }
        if is_found || role.lacks_an_import {
            return Some(());
        }
        if let Some(source) = source.filter(|_| agents.is_empty()) {
            self.report.unknown(
                &used.place.holding(source.to_owned()),
                "import",
                all().map(|agent| agent.name.as_str()),
            );
            return None;
        }

        let is_loose_skill =
            category == Category::Skill && source.is_none() && id.parse::<RigName>().is_ok();
        let shelves = if is_loose_skill { self.skill_folders(cwd) } else { Vec::new() };
        if let Some((source, shelf)) =
            shelves.iter().find(|(_, shelf)| shelf.join(id).join(SKILL_FILE).exists())
        {
            let skill = self.skill(&shelf.join(id), &used.place)?;
            material.resources.push(Origin::new(shelf, source, None).resource(id, skill));
            return Some(());
        }
        let in_agents = agents
            .iter()
            .map(|agent| format!("the agent `{}` ({})", agent.name, agent.origin.folder.display()));
        let sought: Vec<_> =
            in_agents.chain(shelves.iter().map(|(_, shelf)| shelf.display().to_string())).collect();
        let known = agents
            .iter()
            .flat_map(|agent| category.offers(&agent.file.resources))
            .filter_map(Offer::name);
        let help = nearest(id, known)
            .map(|meant| format!(" (did you mean `{meant}`?)"))
            .unwrap_or_default();
        self.report.refuse(
            &used.place,
            format!("cannot find the {category} `{used}`{help}; looked in {}", sought.join(", ")),
        )
    }

    /// Where a skill that no agent declares is sought, with the source that it is then known as.
    fn skill_folders(&self, cwd: &Path) -> Vec<(&'static str, PathBuf)> {
        let of_runtimes = |source, base: &Path| {
            [".claude/skills", ".agents/skills"].map(|shelf| (source, base.join(shelf)))
        };
        let mut folders = of_runtimes("project", cwd).to_vec();
        folders.push(("rig", self.spec_folder().join("skills")));
        folders.extend(self.options.home.into_iter().flat_map(|home| of_runtimes("user", home)));
        folders
    }
}
