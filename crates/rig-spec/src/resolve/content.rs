//! Reading each kind of resource into what a team stores.

use std::path::Path;

use rig_model::{Content, File};
use serde_json::{Map, Value};

use super::startup::Material;
use super::uses::Offer;
use super::{CLAUDE_CODE, CODEX, Origin, Resolver};
use crate::conflicts::SKILL_FILE;
use crate::files::{Unreadable, tidy};
use crate::format::{Fragment, Name, PathResource, Plugin, PluginType, RuntimeResource};
use crate::front_matter::FrontMatter;
use crate::problem::Place;
use crate::text;

/// The MCP server through which every agent seat reaches its team.
const OWN_SERVER: &str = "rig";

impl Resolver<'_> {
    pub(super) fn add_offer(
        &mut self,
        offer: Offer,
        origin: &Origin,
        runtime: Option<&str>,
        material: &mut Material,
    ) -> Option<()> {
        self.embed(0, &offer.id()?.place)?;
        let name = offer.name()?;
        let located = |entry: &PathResource| {
            entry.path.as_ref().map(|path| path.place.holding(tidy(&origin.folder.join(&path.0))))
        };
        let content = match offer {
            Offer::Skill(entry) => {
                located(entry).and_then(|path| self.skill(&path, &path.place))?
            }
            Offer::Plugin(entry) => self.plugin(entry, origin, runtime)?,
            Offer::Subagent(entry) => {
                let text = located(entry).and_then(|path| self.embed_text(&path, &path.place))?;
                Content::Subagent { description: FrontMatter::of(&text).description(), text }
            }
            Offer::Guidance(entry) => {
                let text = located(entry).and_then(|path| self.embed_text(&path, &path.place))?;
                material.guidance.push(origin.guidance(&entry.path.as_ref()?.0, text));
                return Some(());
            }
            Offer::Runtime(entry) => {
                let contents = self.fragment(name, entry, origin, runtime)?;
                material.resources.extend(
                    contents.into_iter().map(|(name, content)| origin.resource(&name, content)),
                );
                return Some(());
            }
        };
        material.resources.push(origin.resource(name, content));
        Some(())
    }

    /// A folder with a `SKILL.md`, or that file alone.
    pub(super) fn skill(&mut self, path: &Path, place: &Place) -> Option<Content> {
        if !path.is_dir() {
            return self.embed_text(path, place).map(skill_from_text);
        }
        let mut files = self.embed_folder(path, place)?;
        let main = files.iter_mut().find(|file| file.path == Path::new(SKILL_FILE));
        let read =
            main.ok_or(Unreadable::Missing).and_then(|file| Ok((text::decode(&file.bytes)?, file)));
        let (text, file) = self.readable(read, &path.join(SKILL_FILE), place)?;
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
        let meant_for = match entry.plugin_type {
            Some(PluginType::Claude) => Some(CLAUDE_CODE),
            Some(PluginType::Codex) => Some(CODEX),
            Some(PluginType::Auto) | None => None,
        };
        if meant_for.zip(runtime).is_some_and(|(meant_for, runtime)| meant_for != runtime) {
            return None;
        }
        let written = entry.source.path.as_ref()?;
        let folder = match written.strip_prefix("openrig-home:") {
            Some(rest) => {
                let home = self.options.env.get("OPENRIG_HOME").unwrap_or("~/.openrig");
                self.locate(&written.place.holding(format!("{home}/{rest}")), &origin.folder)
            }
            None => self.locate(written, &origin.folder),
        }?;
        self.embed_folder(&folder, &written.place).map(|files| Content::Plugin { files })
    }

    fn fragment(
        &mut self,
        name: &str,
        entry: &RuntimeResource,
        origin: &Origin,
        runtime: Option<&str>,
    ) -> Option<Vec<(String, Content)>> {
        let (kind, written) = (entry.r#type?, entry.path.as_ref()?);
        let meant_for = self.runtime(entry.runtime.as_ref()?)?;
        if runtime.is_some_and(|runtime| runtime != meant_for.name) {
            return None;
        }
        if kind == Fragment::ActivityHooks {
            self.report.ignore(
                &written.place,
                kind.as_str(),
                "rig follows each seat's activity by itself",
            );
            return None;
        }
        let path = tidy(&origin.folder.join(&written.0));
        let text = self.embed_text(&path, &written.place)?;
        let as_json = |text: &str| {
            serde_json::from_str::<Map<String, Value>>(text).map_err(|error| error.to_string())
        };
        let servers = match kind {
            Fragment::ClaudeMcp => as_json(&text).and_then(mcp_servers).map(Some),
            Fragment::CodexConfig => {
                text.parse::<toml::Table>().map(|_| None).map_err(|error| toml_error(&error, &text))
            }
            Fragment::ClaudeSettings | Fragment::ActivityHooks => as_json(&text).map(|_| None),
        };
        match servers {
            Ok(Some(servers)) => Some(servers),
            Ok(None) => {
                Some(vec![(name.to_owned(), Content::Settings { kind: kind.to_string(), text })])
            }
            Err(cause) => self.report.refuse(
                &written.place,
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
fn mcp_servers(mut fragment: Map<String, Value>) -> Result<Vec<(String, Content)>, String> {
    let servers = match fragment.remove("mcpServers") {
        Some(Value::Object(servers)) => servers,
        Some(_) => return Err("`mcpServers` must be a map of servers".to_owned()),
        None => fragment,
    };
    let checked = |(name, definition): (String, Value)| {
        let fault = if name == OWN_SERVER {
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

fn toml_error(error: &toml::de::Error, text: &str) -> String {
    let before = error.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
    format!("{} at line {}", error.message(), before.matches('\n').count() + 1)
}
