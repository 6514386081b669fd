//! Giving a seat its skills, subagents, plugins and MCP servers: the parts that all runtimes share.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use rig_model::{Content, Resource, Seat};
use serde_json::{Value, json};

use crate::builder::LaunchBuilder;
use crate::text::path_text;

/// The name of the server that `rig mcp serve` is given as.
pub const OWN_MCP_SERVER: &str = "rig";

/// What `rig mcp serve` needs of the seat's environment.
pub(crate) const OWN_MCP_SERVER_VARIABLES: [&str; 6] =
    ["RIG_HOME", "RIG_NAME", "RIG_SEAT", "HOME", "XDG_CONFIG_HOME", "PATH"];

/// The bare name unless a later source took it, and `source:name` where sources clash.
fn names(resource: &Resource) -> Vec<String> {
    if resource.is_shadowed {
        vec![qualified_name(resource)]
    } else if resource.clashes {
        vec![resource.name.clone(), qualified_name(resource)]
    } else {
        vec![resource.name.clone()]
    }
}

pub(crate) fn qualified_name(resource: &Resource) -> String {
    format!("{}:{}", resource.source, resource.name)
}

/// `name` with `_` for each character that is unsafe in a path or that a runtime might reject.
pub(crate) fn plain_name(name: &str) -> String {
    name.replace(|c: char| !c.is_alphanumeric() && c != '-', "_")
}

/// Whether any of `keys` occurs in the seat's settings fragments or in its arguments.
pub(crate) fn settings_mention(seat: &Seat, keys: &[&str]) -> bool {
    let fragments = seat.resources.iter().filter_map(|resource| match &resource.content {
        Content::Settings { text, .. } => Some(text),
        _ => None,
    });
    fragments.chain(&seat.args).any(|text| keys.iter().any(|key| text.contains(key)))
}

/// How a warning names a resource.
pub(crate) fn label(resource: &Resource) -> String {
    let kind = match &resource.content {
        Content::Skill { .. } => "skill",
        Content::Subagent { .. } => "subagent",
        Content::Plugin { .. } => "plugin",
        Content::McpServer { .. } => "MCP server",
        Content::Settings { kind, .. } => kind,
    };
    format!("{kind} `{}`", qualified_name(resource))
}

impl LaunchBuilder<'_> {
    /// Adds a resource's files to the launch, and returns the path of its folder or its one file.
    pub(crate) fn add_resource(&mut self, resource: &Resource) -> Option<String> {
        let name = &resource.name;
        let source = source_folder(resource);
        match &resource.content {
            Content::Skill { files, .. } => {
                Some(self.folder(&source.join("skills").join(name), files))
            }
            Content::Plugin { files } => {
                Some(self.folder(&Path::new("plugins").join(&resource.source).join(name), files))
            }
            Content::Subagent { text, .. } => {
                Some(self.file(source.join("agents").join(format!("{name}.md")), text.as_str()))
            }
            Content::McpServer { .. } | Content::Settings { .. } => None,
        }
    }

    /// The seat's settings fragments of this `kind`, each with its label. Warns of any other kind.
    pub(crate) fn settings_fragments(&mut self, kind: &str) -> Vec<(String, String)> {
        let mut fragments = Vec::new();
        for resource in &self.request.seat.resources {
            match &resource.content {
                Content::Settings { kind: found, text } if found == kind => {
                    fragments.push((label(resource), text.clone()))
                }
                Content::Settings { .. } => {
                    self.leave_out(&label(resource), &format!("it reads only `{kind}`"))
                }
                _ => {}
            }
        }
        fragments
    }

    /// The seat's MCP servers as an `mcpServers` map, ours included.
    pub(crate) fn mcp_servers(&self) -> BTreeMap<String, Value> {
        let request = self.request;
        let mut servers = BTreeMap::new();
        for resource in &request.seat.resources {
            if let Content::McpServer { definition } = &resource.content {
                servers.extend(
                    names(resource).iter().map(|name| (plain_name(name), definition.clone())),
                );
            }
        }
        if request.serves_mcp {
            let own = json!({"command": path_text(request.rig), "args": ["mcp", "serve"]});
            servers.insert(OWN_MCP_SERVER.to_owned(), own);
        }
        servers
    }
}

/// The folder, among a launch's files, for the skills and subagents of this resource's source.
pub(crate) fn source_folder(resource: &Resource) -> PathBuf {
    Path::new("sources").join(&resource.source)
}

/// A list of skills and subagents for the role text, for a runtime that has no flag for them.
#[derive(Default)]
pub(crate) struct ResourceIndex {
    skills: Vec<String>,
    subagents: Vec<String>,
}

impl ResourceIndex {
    /// Lists a resource that [`LaunchBuilder::add_resource`] put at `path`. Of a plugin, it lists the skills.
    pub(crate) fn add(&mut self, resource: &Resource, path: &str) {
        let names = names(resource).join(", also ");
        let entry = |description: &str, file: &str| {
            format!(
                "- {names}: {} ({file})",
                description.split_whitespace().collect::<Vec<_>>().join(" ")
            )
        };
        match &resource.content {
            Content::Skill { description, .. } => {
                self.skills.push(entry(description, &format!("{path}/SKILL.md")))
            }
            Content::Subagent { description, .. } => self.subagents.push(entry(description, path)),
            Content::Plugin { files } => {
                for file in files.iter().filter(|file| file.path.ends_with("SKILL.md")) {
                    let skill = String::from_utf8_lossy(&file.bytes);
                    let fields = front_matter(&skill).map(|(fields, _)| fields).unwrap_or_default();
                    let description = fields
                        .get("description")
                        .and_then(Value::as_str)
                        .unwrap_or("a skill of this plugin");
                    self.skills
                        .push(entry(description, &format!("{path}/{}", file.path.display())));
                }
            }
            Content::McpServer { .. } | Content::Settings { .. } => {}
        }
    }

    pub(crate) fn text(&self) -> String {
        let sections = [
            (
                "## Your skills\n\nWhen a task matches one of these, read its file and follow it.",
                &self.skills,
            ),
            (
                "## Your subagents\n\nEach file is the brief of a specialist. When a task matches, \
                 hand the brief to a subagent if you can start one, or follow it yourself.",
                &self.subagents,
            ),
        ];
        let filled = sections.iter().filter(|(_, entries)| !entries.is_empty());
        filled
            .map(|(heading, entries)| format!("{heading}\n\n{}", entries.join("\n")))
            .collect::<Vec<_>>()
            .join("\n\n")
    }
}

/// The fields of a Markdown file's front matter, and the text after it.
pub(crate) fn front_matter(markdown: &str) -> Option<(serde_json::Map<String, Value>, &str)> {
    let (fields, body) =
        markdown.trim_start_matches('\u{feff}').strip_prefix("---")?.split_once("\n---")?;
    Some((serde_saphyr::from_str(fields).ok()?, body.trim()))
}
