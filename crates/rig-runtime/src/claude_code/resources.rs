//! Skills, subagents, plugins and MCP servers for Claude Code.
//!
//! Each source becomes a plugin, which makes its skills `source:name`. Claude Code finds one by its
//! bare name too while no other has it. A plugin's subagents have no bare name, so the winners are
//! passed by `--agents`.

use std::collections::BTreeSet;

use rig_model::Content;
use serde_json::{Map, Value, json};

use crate::builder::{LaunchBuilder, MAX_ARGUMENT};
use crate::resources::{front_matter, label, qualified_name, source_folder};

/// Passes the seat's resources, and returns what the role text must say about their names.
pub(super) fn give(builder: &mut LaunchBuilder<'_>) -> String {
    let mut sources = BTreeSet::new();
    let mut agents = Agents::of_user(builder);
    let mut guide = Vec::new();
    for resource in &builder.request.seat.resources {
        let has_bare_name = match &resource.content {
            Content::Skill { .. } => !resource.clashes,
            Content::Subagent { description, text } => {
                !resource.is_shadowed && agents.add(&resource.name, description, text)
            }
            Content::Plugin { files } => {
                if resource.is_shadowed {
                    builder.leave_out(&label(resource), "a later source has a plugin of that name");
                } else if !files.iter().any(|file| file.path.starts_with(".claude-plugin"))
                    && files.iter().any(|file| file.path.starts_with(".codex-plugin"))
                {
                    builder.leave_out(&label(resource), "it is a Codex plugin");
                } else if let Some(folder) = builder.add_resource(resource) {
                    builder.push(["--plugin-dir", &folder]);
                }
                continue;
            }
            Content::McpServer { .. } | Content::Settings { .. } => continue,
        };
        let is_in_agents = has_bare_name && matches!(resource.content, Content::Subagent { .. });
        if resource.clashes || !is_in_agents {
            builder.add_resource(resource);
            sources.insert((source_folder(resource), &resource.source));
        }
        if !has_bare_name && !resource.is_shadowed {
            guide.push(format!(
                "Where you are told to use `{}`, use `{}`.",
                resource.name,
                qualified_name(resource)
            ));
        }
    }

    for (folder, name) in sources {
        builder.file(folder.join(".claude-plugin/plugin.json"), json!({"name": name}).to_string());
        builder.push(["--plugin-dir", &builder.path(&folder)]);
    }
    if !agents.0.is_empty() {
        builder.push(["--agents", &Value::Object(agents.0).to_string()]);
    }
    let servers = builder.mcp_servers();
    if !servers.is_empty() {
        let file = builder.file("mcp.json", json!({"mcpServers": servers}).to_string());
        builder.push(["--mcp-config", &file]);
    }
    guide.join("\n")
}

/// The value of `--agents`.
struct Agents(Map<String, Value>);

impl Agents {
    /// Only the last `--agents` counts, so the user's join ours.
    fn of_user(builder: &mut LaunchBuilder<'_>) -> Self {
        let parse = |text: &str| serde_json::from_str::<Map<_, _>>(text).ok();
        let given = builder.args.take_if(&["--agents"], |text| parse(text).is_some());
        Self(given.iter().filter_map(|text| parse(text)).flatten().collect())
    }

    /// Returns false if the subagent cannot be passed this way, or would not fit in the argument.
    fn add(&mut self, name: &str, description: &str, markdown: &str) -> bool {
        let Some((mut fields, prompt)) = front_matter(markdown) else { return false };
        fields.remove("name");
        fields.retain(|_, value| !value.is_null());
        fields.insert("description".to_owned(), description.into());
        fields.insert("prompt".to_owned(), prompt.into());
        for key in ["tools", "disallowedTools", "skills"] {
            if let Some(Value::String(list)) = fields.get(key) {
                fields[key] = split_list(list).into();
            }
        }
        let size = json!([&self.0, name, &fields]).to_string().len();
        let fits = size < MAX_ARGUMENT
            && !prompt.is_empty()
            && !description.is_empty()
            && !self.0.contains_key(name);
        // Servers can hold secrets, which stay out of argv.
        let is_added = fits && !fields.contains_key("mcpServers");
        if is_added {
            self.0.insert(name.to_owned(), fields.into());
        }
        is_added
    }
}

/// Splits `Read, Bash(git log, git diff)` at the commas outside brackets.
fn split_list(list: &str) -> Vec<String> {
    let mut depth = 0;
    let items = list.split(|c| {
        depth += i32::from(c == '(') - i32::from(c == ')');
        c == ',' && depth == 0
    });
    items.map(str::trim).filter(|item| !item.is_empty()).map(str::to_owned).collect()
}
