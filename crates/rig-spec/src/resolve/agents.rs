//! Finding an agent, its imports and the profile that a member asks for.

use std::collections::HashMap;
use std::path::Path;
use std::rc::Rc;

use rig_model::RestorePolicy;

use super::startup::Material;
use super::uses::{Category, Offer};
use super::{Origin, Resolver, read_yaml};
use crate::format::{AgentFile, Import, Parse, Preferences, Profile, Text};
use crate::problem::{At, Invalid, Place};
use crate::yaml::Node;
use crate::{AGENT_FILE, Validated, files, limits};

pub(super) struct Agent {
    pub name: String,
    pub origin: Origin,
    pub file: AgentFile,
    /// Where each id is in its list of resources.
    positions: HashMap<(Category, String), usize>,
}

impl Agent {
    pub(super) fn offer(&self, category: Category, id: &str) -> Option<Offer<'_>> {
        category.offer(&self.file.resources, *self.positions.get(&(category, id.to_owned()))?)
    }
}

/// An agent as one seat uses it.
pub(super) struct Role {
    pub agent: Rc<Agent>,
    pub imports: Vec<Rc<Agent>>,
    /// If so, an id that is not found may be in the import that was already reported.
    pub lacks_an_import: bool,
    profile: Option<usize>,
}

impl Role {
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
    pub(super) fn restore_policies(&self) -> impl Iterator<Item = &At<RestorePolicy>> {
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

impl Resolver<'_> {
    pub(crate) fn into_checked_agent(mut self, root: &Node) -> Result<Validated, Invalid> {
        let folder = self.spec_folder().to_owned();
        let name = self.parse_agent(root, &folder).map(|agent| {
            // With no profile, a role uses every resource that the agent declares.
            let mut role = self.with_imports(agent.clone(), None);
            for profile in [None].into_iter().chain((0..agent.file.profiles.len()).map(Some)) {
                role.profile = profile;
                self.add_role(&role, None, &folder, &mut Material::default());
                self.narrowed(role.restore_policies());
                for runtime in role.preferences().flat_map(|layer| &layer.runtime) {
                    self.runtime(runtime);
                }
            }
            agent.name.clone()
        });
        let (name, warnings) = self.report.finish(name)?;
        Ok(Validated::Agent { name, warnings })
    }

    pub(super) fn agent(&mut self, reference: &Text, base: &Path) -> Option<Rc<Agent>> {
        let named = self.referenced_folder(reference, base)?;
        let sought = if named.exists() {
            files::spec_in(&named, &[AGENT_FILE])
        } else {
            named.join(AGENT_FILE)
        };
        // Its paths start in the folder that was named, also when the file is a link to another.
        let folder = sought
            .parent()
            .and_then(|folder| folder.canonicalize().ok())
            .filter(|_| sought.exists());
        let Some(path) = folder.zip(sought.file_name()).map(|(folder, name)| folder.join(name))
        else {
            return self.report.refuse(
                &reference.place,
                format!("cannot find the agent `{reference}`: there is no {}", sought.display()),
            );
        };
        if let Some(known) = self.agents.get(&path) {
            return known.clone();
        }
        let shown = std::env::current_dir()
            .ok()
            .and_then(|here| path.strip_prefix(here).ok())
            .unwrap_or(&path);
        let root = read_yaml(&path, &Place::start_of(shown), &mut self.report);
        let agent = root.and_then(|root| self.parse_agent(&root, path.parent()?));
        self.agents.insert(path, agent.clone());
        agent
    }

    fn parse_agent(&mut self, root: &Node, folder: &Path) -> Option<Rc<Agent>> {
        let file = AgentFile::parse(root, AGENT_FILE, &mut self.report)?;
        if let Some(extra) = file.imports.get(limits::IMPORTS) {
            return self.report.refuse(
                &extra.place,
                format!("the agent is over the limit of {} imports", limits::IMPORTS),
            );
        }
        if let Some(long) = [&file.name, &file.version]
            .into_iter()
            .flatten()
            .find(|text| text.len() > limits::LABEL_BYTES)
        {
            return self.report.refuse(
                &long.place,
                format!("this is over the limit of {} bytes", limits::LABEL_BYTES),
            );
        }
        let mut positions = HashMap::new();
        for &category in Category::ALL {
            for (position, offer) in category.offers(&file.resources).enumerate() {
                if let Some(id) = offer.id()
                    && positions.insert((category, id.0.to_string()), position).is_some()
                {
                    self.report
                        .error(&id.place, format!("there is already a {category} `{}`", id.0));
                }
            }
        }
        let name = file.name.as_ref().map(Text::to_string).unwrap_or_default();
        Some(Rc::new(Agent {
            origin: Origin::new(folder, &name, file.version.as_ref()),
            name,
            file,
            positions,
        }))
    }

    pub(super) fn role(
        &mut self,
        agent: Rc<Agent>,
        asked: Option<&Text>,
        member: &Place,
    ) -> Option<Role> {
        let names: Vec<&str> = agent.file.profiles.iter().map(|(name, _)| name.as_str()).collect();
        let wanted = asked.map_or("default", |name| name.as_str());
        let profile = match (names.iter().position(|name| *name == wanted), asked) {
            (Some(index), _) => Some(index),
            (None, _) if names.is_empty() && wanted == "default" => None,
            (None, None) if names.len() == 1 => Some(0),
            (None, None) => {
                let message = format!(
                    "the agent `{}` has no `default` profile; set `profile` to one of: {}",
                    agent.name,
                    names.join(", ")
                );
                return self.report.refuse(member, message);
            }
            (None, Some(asked)) => {
                self.report.unknown(asked, "profile", names);
                return None;
            }
        };
        Some(self.with_imports(agent, profile))
    }

    fn with_imports(&mut self, agent: Rc<Agent>, profile: Option<usize>) -> Role {
        let imports: Vec<_> =
            agent.file.imports.iter().filter_map(|import| self.import(import, &agent)).collect();
        Role { lacks_an_import: imports.len() < agent.file.imports.len(), agent, imports, profile }
    }

    fn import(&mut self, import: &Import, importer: &Agent) -> Option<Rc<Agent>> {
        let reference = import.r#ref.as_ref()?;
        self.embed(0, &reference.place)?;
        let agent = self.agent(reference, &importer.origin.folder)?;
        if !agent.file.imports.is_empty() {
            let message = format!(
                "`{reference}` has imports of its own; imports go one level deep, so list them all here"
            );
            return self.report.refuse(&reference.place, message);
        }
        let found = agent.origin.version.as_deref();
        if let Some(wanted) =
            import.version.as_ref().filter(|wanted| Some(wanted.as_str()) != found)
        {
            let found =
                found.map_or("no version".to_owned(), |version| format!("version {version}"));
            self.report.error(
                &wanted.place,
                format!(
                    "`{reference}` has {found}, and `version` must match exactly, not `{wanted}`"
                ),
            );
        }
        Some(agent)
    }
}
