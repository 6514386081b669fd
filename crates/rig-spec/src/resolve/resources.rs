//! Reading each kind of resource into what a team stores.

use std::path::Path;

use rig_model::{Content, File, closest_name};
use rig_runtime::{FragmentContent, FragmentType, OWN_MCP_SERVER};
use serde_json::{Map, Value};

use super::declared::DeclaredResource;
use super::origin::Origin;
use super::resolver::Resolver;
use super::seat_content::SeatContent;
use crate::files::{SKILL_FILE, Unreadable, normalize, text_of};
use crate::format::{Name, PathResource, Plugin, PluginType, RuntimeResource};
use crate::front_matter::FrontMatter;
use crate::problem::Location;

impl Resolver<'_> {
    pub(super) fn add_resource(
        &mut self,
        resource: DeclaredResource,
        origin: &Origin,
        runtime: Option<&str>,
        given: &mut SeatContent,
    ) -> Option<()> {
        self.count_size(0, &resource.id()?.location)?;
        let name = resource.name()?;
        let located = |entry: &PathResource| {
            entry
                .path
                .as_ref()
                .map(|path| path.location.attach_to(normalize(&origin.folder.join(&path.0))))
        };
        let content = match resource {
            DeclaredResource::Skill(entry) => {
                located(entry).and_then(|path| self.skill(&path, &path.location))?
            }
            DeclaredResource::Plugin(entry) => self.plugin(entry, origin, runtime)?,
            DeclaredResource::Subagent(entry) => {
                let text =
                    located(entry).and_then(|path| self.embed_text(&path, &path.location))?;
                Content::Subagent { description: FrontMatter::of(&text).description(), text }
            }
            DeclaredResource::Guidance(entry) => {
                let text =
                    located(entry).and_then(|path| self.embed_text(&path, &path.location))?;
                given.guidance.push(origin.guidance(&entry.path.as_ref()?.0, text));
                return Some(());
            }
            DeclaredResource::Runtime(entry) => {
                let contents = self.fragment(name, entry, origin, runtime)?;
                given.resources.extend(
                    contents.into_iter().map(|(name, content)| origin.resource(&name, content)),
                );
                return Some(());
            }
        };
        given.resources.push(origin.resource(name, content));
        Some(())
    }

    /// A folder with a `SKILL.md`, or that file alone.
    pub(super) fn skill(&mut self, path: &Path, location: &Location) -> Option<Content> {
        if !path.is_dir() {
            return self.embed_text(path, location).map(skill_from_text);
        }
        let mut files = self.embed_folder(path, location)?;
        let main = files.iter_mut().find(|file| file.path == Path::new(SKILL_FILE));
        let read =
            main.ok_or(Unreadable::Missing).and_then(|file| Ok((text_of(&file.bytes)?, file)));
        let (text, file) = self.readable(read, &path.join(SKILL_FILE), location)?;
        let description = FrontMatter::of(&text).description();
        // A runtime finds no front matter behind a byte order mark.
        file.bytes = text.into_bytes();
        Some(Content::Skill { description, files })
    }

    fn plugin(
        &mut self,
        entry: &Plugin,
        origin: &Origin,
        runtime: Option<&str>,
    ) -> Option<Content> {
        if let (Some(PluginType::Only(meant_for)), Some(runtime)) = (entry.plugin_type, runtime)
            && meant_for != runtime
        {
            return None;
        }
        let written = entry.source.path.as_ref()?;
        let folder = match written.strip_prefix("openrig-home:") {
            Some(rest) => {
                let home = self.options.env.get("OPENRIG_HOME").unwrap_or("~/.openrig");
                self.locate(&written.location.attach_to(format!("{home}/{rest}")), &origin.folder)
            }
            None => self.locate(written, &origin.folder),
        }?;
        self.embed_folder(&folder, &written.location).map(|files| Content::Plugin { files })
    }

    /// The resources in a runtime resource's file, each with its name.
    fn fragment(
        &mut self,
        name: &str,
        entry: &RuntimeResource,
        origin: &Origin,
        runtime: Option<&str>,
    ) -> Option<Vec<(String, Content)>> {
        let FragmentType { name: kind, content } = entry.r#type?;
        let written = entry.path.as_ref()?;
        let meant_for = entry.runtime.as_ref()?;
        let known = rig_runtime::all().iter().map(|runtime| runtime.name());
        // An agent may also serve a runtime that `rig` lacks. A misspelt name is still an error.
        if !known.clone().any(|name| name.starts_with(meant_for.as_str()))
            && closest_name(meant_for, known).is_none()
        {
            let message =
                format!("there is no runtime `{meant_for}`, so no seat is given `{name}`");
            self.report.warn(&meant_for.location, message);
            return None;
        }
        let meant_for = self.runtime(meant_for)?;
        if runtime.is_some_and(|runtime| runtime != meant_for.name()) {
            return None;
        }
        let path = normalize(&origin.folder.join(&written.0));
        let resources = match content {
            FragmentContent::Ignored(why) => {
                self.report.ignore(&written.location, kind, why);
                return None;
            }
            FragmentContent::McpServers => mcp_servers(&self.embed_text(&path, &written.location)?),
            FragmentContent::Settings(check) => {
                let text = self.embed_text(&path, &written.location)?;
                let kind = (*kind).to_owned();
                check(&text).map(|()| vec![(name.to_owned(), Content::Settings { kind, text })])
            }
        };
        match resources {
            Ok(resources) => Some(resources),
            Err(cause) => self.report.refuse(
                &written.location,
                format!("{} is not a valid {kind}: {cause}", path.display()),
            ),
        }
    }
}

pub(super) fn skill_from_text(text: String) -> Content {
    let description = FrontMatter::of(&text).description();
    let file = File { path: SKILL_FILE.into(), bytes: text.into_bytes(), is_executable: false };
    Content::Skill { description, files: vec![file] }
}

/// The servers under `mcpServers`, or at the top of a fragment without that key.
fn mcp_servers(text: &str) -> Result<Vec<(String, Content)>, String> {
    let mut fragment: Map<String, Value> =
        serde_json::from_str(text).map_err(|error| error.to_string())?;
    let servers = match fragment.remove("mcpServers") {
        Some(Value::Object(servers)) => servers,
        Some(_) => return Err("`mcpServers` must be a map of servers".to_owned()),
        None => fragment,
    };
    let checked = |(name, definition): (String, Value)| {
        let fault = if name == OWN_MCP_SERVER {
            "has the name of rig's own server; rename it"
        } else if Name::from_text(&name) != name {
            "needs a name of letters, digits, `-`, `_` and `.`"
        } else if !["command", "url"]
            .iter()
            .any(|key| definition.get(key).is_some_and(Value::is_string))
        {
            "needs a `command` or a `url`"
        } else {
            return Ok((name, Content::McpServer { definition }));
        };
        Err(format!("the server `{name}` {fault}"))
    };
    servers.into_iter().map(checked).collect()
}
