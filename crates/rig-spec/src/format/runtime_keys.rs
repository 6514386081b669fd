//! The keys of a member that belong to one runtime, read as its adapter declares them.

use std::collections::HashMap;

use rig_model::Permissions;
use rig_runtime::{KeyValue, MemberKey, Runtime};
use serde_json::{Value, json};

use super::block::Keys;
use super::tool_rules::ToolRules;
use super::values::{Anything, Name, Parse, Text, entries_of, one_of};
use crate::problem::{Location, Report};
use crate::runtimes;
use crate::yaml::Node;

#[derive(Debug, Default)]
pub(crate) struct RuntimeKeys {
    /// What the keys set.
    pub permissions: Permissions,
    /// Where the value of each key is.
    locations: HashMap<&'static str, Location>,
}

/// A runtime's key that a member has.
pub(crate) struct GivenKey<'a> {
    pub owner: &'static dyn Runtime,
    pub key: &'static MemberKey,
    pub location: &'a Location,
}

impl RuntimeKeys {
    /// In the order in which the runtimes declare them.
    pub(crate) fn given(&self) -> impl Iterator<Item = GivenKey<'_>> {
        runtimes::member_keys().filter_map(|(owner, key)| {
            Some(GivenKey { owner, key, location: self.locations.get(key.name)? })
        })
    }

    pub(super) fn names() -> impl Iterator<Item = &'static str> {
        runtimes::member_keys().map(|(_, key)| key.name)
    }

    pub(super) fn schemas() -> impl Iterator<Item = Value> {
        runtimes::member_keys().map(|(_, key)| schema_of(key))
    }

    /// Reads one entry of a member, if `name` is a runtime's key.
    pub(super) fn read(&mut self, name: &str, node: &Node, report: &mut Report) {
        if let Some((_, key)) = runtimes::member_keys().find(|(_, key)| key.name == name)
            && apply(key, node, &mut self.permissions, report).is_some()
        {
            self.locations.insert(key.name, node.location.clone());
        }
    }
}

/// Stores the key's value in `permissions`. `None` if it is not of the kind that the key takes.
fn apply(
    key: &MemberKey,
    node: &Node,
    permissions: &mut Permissions,
    report: &mut Report,
) -> Option<()> {
    match key.value {
        KeyValue::Rules(store) => {
            store(permissions, ToolRules::parse(node, key.name, report)?.into())
        }
        KeyValue::Name(store) => {
            store(permissions, Name::parse(node, key.name, report)?.0.as_str())
        }
        KeyValue::OneOf(words, store) => {
            store(permissions, words[one_of(words, node, key.name, report)?])
        }
        KeyValue::Switch(store) => store(permissions, bool::parse(node, key.name, report)?),
        KeyValue::Paths(store) => {
            let paths = Vec::<Text>::parse(node, key.name, report)?;
            for path in paths.iter().filter(|path| !path.starts_with('/')) {
                report.error(&path.location, format!("`{path}` must be an absolute path"));
            }
            store(permissions, paths.into_iter().map(|path| path.value).collect())
        }
        KeyValue::WordByPath(words, store) => {
            for (path, node) in entries_of(node, key.name, report)? {
                if let Some(index) = one_of(words, node, path, report)
                    && let Err(help) = store(permissions, path, words[index])
                {
                    report.error(&path.location, format!("`{path}` cannot be used here; {help}"));
                }
            }
        }
        KeyValue::Keys(inner_keys, store) => {
            let entries = block_of(key.name, inner_keys).check(node, key.name, report)?;
            store(permissions);
            for (name, node) in entries {
                if let Some(inner) = inner_keys.iter().find(|inner| inner.name == name.value) {
                    apply(inner, node, permissions, report);
                }
            }
        }
        KeyValue::Unenforceable { .. } => {}
    }
    Some(())
}

fn schema_of(key: &MemberKey) -> Value {
    let mut schema = match key.value {
        KeyValue::Rules(_) => ToolRules::schema(),
        KeyValue::Name(_) => Name::schema(),
        KeyValue::OneOf(words, _) => json!({"enum": words}),
        KeyValue::Switch(_) => bool::schema(),
        KeyValue::Paths(_) => Vec::<Text>::schema(),
        KeyValue::WordByPath(words, _) => {
            json!({"type": ["object"], "additionalProperties": {"enum": words}})
        }
        KeyValue::Keys(inner_keys, _) => {
            block_of(key.name, inner_keys).schema(inner_keys.iter().map(schema_of))
        }
        KeyValue::Unenforceable { .. } => Anything::schema(),
    };
    schema["description"] = key.description.into();
    schema
}

fn block_of(noun: &'static str, keys: &[MemberKey]) -> Keys {
    let fields = keys.iter().map(|key| key.name).collect();
    Keys { noun, fields, required: &[], ignored: Vec::new() }
}
