//! Looking up the ids that a profile uses.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use rig_model::{RigName, closest_name};

use super::agent::{Agent, AgentProfile};
use super::declared::{Category, DeclaredResource};
use super::origin::Origin;
use super::resolver::Resolver;
use super::seat_content::SeatContent;
use crate::files::SKILL_FILE;
use crate::format::Text;
use crate::runtimes;

impl Resolver<'_> {
    /// Without a `runtime`, the resources of every runtime are read. Without a `cwd`, the agent is
    /// checked alone, and its seats may find skills that cannot be found now.
    pub(super) fn add_profile(
        &mut self,
        chosen: &AgentProfile,
        runtime: Option<&str>,
        cwd: Option<&Path>,
        given: &mut SeatContent,
    ) {
        let Agent { origin, file, .. } = &*chosen.agent;
        for &category in Category::ALL {
            match chosen.profile() {
                Some(profile) => {
                    for id in category.used(&profile.uses) {
                        self.add_used(id, category, chosen, runtime, cwd, given);
                    }
                }
                None => {
                    for resource in category.all_declared(&file.resources) {
                        self.add_resource(resource, origin, runtime, given);
                    }
                }
            }
        }
        for layer in
            [&file.startup].into_iter().chain(chosen.profile().map(|profile| &profile.startup))
        {
            self.add_startup(layer, origin, given);
        }
    }

    fn add_used(
        &mut self,
        used: &Text,
        category: Category,
        chosen: &AgentProfile,
        runtime: Option<&str>,
        cwd: Option<&Path>,
        given: &mut SeatContent,
    ) -> Option<()> {
        self.count_size(0, &used.location)?;
        let (source, id) = match used.rsplit_once(':') {
            Some((source, id)) => (Some(source), id),
            None => (None, used.as_str()),
        };
        let all = || [&chosen.agent].into_iter().chain(&chosen.imports);
        let agents: Vec<_> =
            all().filter(|agent| source.is_none_or(|source| source == agent.name)).collect();
        let mut is_found = false;
        for agent in &agents {
            if let Some(resource) = agent.declared(category, id) {
                self.add_resource(resource, &agent.origin, runtime, given);
                is_found = true;
                // The agent's own resource hides those of its imports. Several imports clash.
                if Rc::ptr_eq(agent, &chosen.agent) {
                    break;
                }
            }
        }
        if is_found || chosen.has_broken_import {
            return Some(());
        }
        if agents.is_empty()
            && let Some(source) = source
        {
            self.report.unknown(
                &used.location.attach_to(source.to_owned()),
                "import",
                all().map(|agent| agent.name.as_str()),
            );
            return None;
        }

        let may_be_in_skill_folder =
            category == Category::Skill && source.is_none() && id.parse::<RigName>().is_ok();
        let folders = match cwd {
            Some(cwd) if may_be_in_skill_folder => self.skill_folders(cwd),
            _ => Vec::new(),
        };
        if let Some((source, folder)) =
            folders.iter().find(|(_, folder)| folder.join(id).join(SKILL_FILE).exists())
        {
            let skill = self.skill(&folder.join(id), &used.location)?;
            given.resources.push(Origin::new(folder, source, None).resource(id, skill));
            return Some(());
        }
        let in_agents = agents
            .iter()
            .map(|agent| format!("the agent `{}` ({})", agent.name, agent.origin.folder.display()));
        let sought: Vec<_> = in_agents
            .chain(folders.iter().map(|(_, folder)| folder.display().to_string()))
            .collect();
        let known = agents
            .iter()
            .flat_map(|agent| category.all_declared(&agent.file.resources))
            .filter_map(DeclaredResource::name);
        let help = closest_name(id, known)
            .map(|meant| format!(" (did you mean `{meant}`?)"))
            .unwrap_or_default();
        if may_be_in_skill_folder && cwd.is_none() {
            let note = format!(
                "no agent declares the skill `{used}`{help}, so it must be in `skills` beside the rig's spec, or in another skill folder; validating the rig checks that"
            );
            self.report.warn(&used.location, note);
            return Some(());
        }
        self.report.refuse(
            &used.location,
            format!("cannot find the {category} `{used}`{help}; looked in {}", sought.join(", ")),
        )
    }

    /// Where a skill that no agent declares is sought, each with the name of its source.
    fn skill_folders(&self, cwd: &Path) -> Vec<(&'static str, PathBuf)> {
        let of_runtimes = |source, base: &Path| {
            let folders = runtimes::skill_folders().into_iter();
            folders.map(|folder| (source, base.join(folder))).collect::<Vec<_>>()
        };
        let mut folders = of_runtimes("project", cwd);
        folders.push(("rig", self.spec_folder().join("skills")));
        folders.extend(self.options.home.into_iter().flat_map(|home| of_runtimes("user", home)));
        let of_openrig = self.options.env.get("OPENRIG_HOME").map(PathBuf::from);
        let of_openrig = of_openrig.or_else(|| Some(self.options.home?.join(".openrig")));
        folders.extend(of_openrig.map(|home| ("user", home.join("skills"))));
        folders
    }
}
