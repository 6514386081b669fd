//! Finding an agent, its imports and the profile that a member asks for.

use std::collections::HashMap;
use std::path::Path;
use std::rc::Rc;

use super::agent::{Agent, AgentProfile};
use super::declared::Category;
use super::origin::Origin;
use super::resolver::{Resolver, read_yaml};
use crate::files::{self, AGENT_FILE};
use crate::format::{AgentFile, Import, Parse, Text};
use crate::limits;
use crate::problem::Location;
use crate::yaml::Node;

impl Resolver<'_> {
    pub(super) fn find_agent(&mut self, reference: &Text, base: &Path) -> Option<Rc<Agent>> {
        let named = self.referenced_folder(reference, base)?;
        let sought = if named.exists() {
            files::spec_in(&named, &[AGENT_FILE])
        } else {
            named.join(AGENT_FILE)
        };
        // Its paths start in the folder that was named, also when the file is a link to another.
        let folder = sought.parent().and_then(|folder| folder.canonicalize().ok());
        let (true, Some(folder), Some(name)) = (sought.exists(), folder, sought.file_name()) else {
            return self.report.refuse(
                &reference.location,
                format!("cannot find the agent `{reference}`: there is no {}", sought.display()),
            );
        };
        let path = folder.join(name);
        if let Some(known) = self.agents.get(&path) {
            return known.clone();
        }
        let shown = std::env::current_dir()
            .ok()
            .and_then(|here| path.strip_prefix(here).ok())
            .unwrap_or(&path);
        let root = read_yaml(&path, &Location::start_of(shown), &mut self.report);
        let agent = root.and_then(|root| self.parse_agent(&root, path.parent()?));
        self.agents.insert(path, agent.clone());
        agent
    }

    pub(super) fn parse_agent(&mut self, root: &Node, folder: &Path) -> Option<Rc<Agent>> {
        let file = AgentFile::parse(root, AGENT_FILE, &mut self.report)?;
        if let Some(extra) = file.imports.get(limits::IMPORTS) {
            return self.report.refuse(
                &extra.location,
                format!("the agent is over the limit of {} imports", limits::IMPORTS),
            );
        }
        if let Some(long) = [&file.name, &file.version]
            .into_iter()
            .flatten()
            .find(|text| text.len() > limits::LABEL_BYTES)
        {
            return self.report.refuse(
                &long.location,
                format!("this is over the limit of {} bytes", limits::LABEL_BYTES),
            );
        }
        let mut positions = HashMap::new();
        for &category in Category::ALL {
            for (position, resource) in category.all_declared(&file.resources).enumerate() {
                if let Some(id) = resource.id()
                    && positions.insert((category, id.0.to_string()), position).is_some()
                {
                    self.report
                        .error(&id.location, format!("there is already a {category} `{}`", id.0));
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

    pub(super) fn choose_profile(
        &mut self,
        agent: Rc<Agent>,
        asked: Option<&Text>,
        member: &Location,
    ) -> Option<AgentProfile> {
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

    pub(super) fn with_imports(
        &mut self,
        agent: Rc<Agent>,
        profile: Option<usize>,
    ) -> AgentProfile {
        let imports: Vec<_> =
            agent.file.imports.iter().filter_map(|import| self.import(import, &agent)).collect();
        AgentProfile {
            has_broken_import: imports.len() < agent.file.imports.len(),
            agent,
            imports,
            profile,
        }
    }

    fn import(&mut self, import: &Import, importer: &Agent) -> Option<Rc<Agent>> {
        let reference = import.r#ref.as_ref()?;
        self.count_size(0, &reference.location)?;
        let agent = self.find_agent(reference, &importer.origin.folder)?;
        if !agent.file.imports.is_empty() {
            let message = format!(
                "`{reference}` has imports of its own; imports go one level deep, so list them all here"
            );
            return self.report.refuse(&reference.location, message);
        }
        let found = agent.origin.version.as_deref();
        if let Some(wanted) =
            import.version.as_ref().filter(|wanted| Some(wanted.as_str()) != found)
        {
            let found =
                found.map_or("no version".to_owned(), |version| format!("version {version}"));
            self.report.error(
                &wanted.location,
                format!(
                    "`{reference}` has {found}, and `version` must match exactly, not `{wanted}`"
                ),
            );
        }
        Some(agent)
    }
}
