//! Resources of one kind and name that reach a seat from several sources.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use rig_model::spec::{Conflict, ConflictSource, ResourceKind};
use rig_model::{Content, Resource, Seat, Team};

use crate::files::SKILL_FILE;
use crate::front_matter::FrontMatter;

/// Every clash in a team, by seat, kind and name.
pub fn conflicts(team: &Team) -> Vec<Conflict> {
    team.seats.iter().flat_map(conflicts_of).collect()
}

pub(crate) fn conflicts_of(seat: &Seat) -> Vec<Conflict> {
    let conflict = |group: Vec<usize>| {
        let clashing: Vec<&Resource> =
            group.into_iter().map(|index| &seat.resources[index]).collect();
        let winner = clashing.last()?;
        let declared: Vec<Declared> =
            clashing.iter().map(|resource| Declared::of(&resource.content)).collect();
        let source = |resource: &&Resource| ConflictSource {
            source: resource.source.clone(),
            version: resource.version.clone(),
        };
        Some(Conflict {
            seat: seat.id.clone(),
            kind: ResourceKind::of(&winner.content),
            name: winner.name.clone(),
            sources: clashing.iter().map(source).collect(),
            winner: winner.source.clone(),
            arguments_differ: declared
                .windows(2)
                .any(|pair| pair[0].arguments != pair[1].arguments),
            tools_differ: declared.windows(2).any(|pair| pair[0].tools != pair[1].tools),
        })
    };
    clashing_groups(&seat.resources).into_iter().filter_map(conflict).collect()
}

/// Drops repeats, keeps each `source:name` unique, and marks the clashes.
pub(crate) fn mark_clashes(loaded: Vec<Resource>) -> Vec<Resource> {
    let mut resources: Vec<Resource> = Vec::new();
    let mut same_name_and_source = BTreeMap::<_, Vec<usize>>::new();
    for mut resource in loaded {
        let key =
            (ResourceKind::of(&resource.content), resource.name.clone(), resource.source.clone());
        let earlier = same_name_and_source.entry(key).or_default();
        if earlier.iter().any(|index| resources[*index].content == resource.content) {
            continue;
        }
        earlier.push(resources.len());
        if earlier.len() > 1 {
            resource.source = format!("{}-{}", resource.source, earlier.len());
        }
        resources.push(resource);
    }
    for group in clashing_groups(&resources) {
        for &index in &group {
            resources[index].clashes = true;
            resources[index].is_shadowed = group.last() != Some(&index);
        }
    }
    resources
}

/// The positions of each set of resources that share a kind and a name. Settings never clash: they are merged.
fn clashing_groups(resources: &[Resource]) -> Vec<Vec<usize>> {
    let mut groups = BTreeMap::<_, Vec<usize>>::new();
    for (index, resource) in resources.iter().enumerate() {
        groups
            .entry((ResourceKind::of(&resource.content), &resource.name))
            .or_default()
            .push(index);
    }
    groups.retain(|(kind, _), group| *kind != ResourceKind::Settings && group.len() > 1);
    groups.into_values().collect()
}

/// The arguments and tools that a resource declares.
#[derive(Default)]
struct Declared {
    arguments: Vec<Option<String>>,
    tools: BTreeSet<(&'static str, String)>,
}

impl Declared {
    fn of(content: &Content) -> Self {
        match content {
            Content::Skill { files, .. } => files
                .iter()
                .find(|file| file.path == Path::new(SKILL_FILE))
                .map(|file| Self::in_markdown(&String::from_utf8_lossy(&file.bytes)))
                .unwrap_or_default(),
            Content::Subagent { text, .. } => Self::in_markdown(text),
            Content::McpServer { definition } => {
                let tools = |key| {
                    let listed = definition
                        .get(key)
                        .and_then(|tools| tools.as_array())
                        .into_iter()
                        .flatten();
                    listed.map(move |tool| (key, tool.to_string()))
                };
                Self {
                    arguments: ["command", "args", "url"]
                        .map(|key| definition.get(key).map(ToString::to_string))
                        .into(),
                    tools: ["tools", "enabled_tools", "disabled_tools"]
                        .into_iter()
                        .flat_map(tools)
                        .collect(),
                }
            }
            Content::Plugin { .. } | Content::Settings { .. } => Self::default(),
        }
    }

    fn in_markdown(text: &str) -> Self {
        let matter = FrontMatter::of(text);
        Self {
            arguments: ["arguments", "argument-hint"].map(|key| matter.get(key)).into(),
            tools: matter.items(&["allowed-tools", "tools", "disallowedTools"]),
        }
    }
}
