//! A whole file: which of the two kinds it is, and the JSON Schema of each.

use schemars::{Schema, json_schema};

use super::agent::AgentFile;
use super::rig::RigFile;
use super::values::Parse;
use crate::files::{AGENT_FILE, RIG_FILE};
use crate::yaml::Node;

pub fn rig_schema() -> Schema {
    document_schema::<RigFile>(RIG_FILE)
}

pub fn agent_schema() -> Schema {
    document_schema::<AgentFile>(AGENT_FILE)
}

fn document_schema<T: Parse>(title: &str) -> Schema {
    let mut schema =
        json_schema!({"$schema": "https://json-schema.org/draft/2020-12/schema", "title": title});
    if let serde_json::Value::Object(keys) = T::schema() {
        schema.ensure_object().extend(keys);
    }
    schema
}

/// Whether a document describes an agent and not a rig.
pub(crate) fn is_agent(root: &Node) -> bool {
    let has_any = |keys: &[&str]| keys.iter().any(|key| root.get(key).is_some());
    let is_named_agent = root.location.file.file_stem().is_some_and(|stem| stem == "agent");
    !has_any(&["pods", "nodes"])
        && (is_named_agent || has_any(&["profiles", "resources", "imports", "defaults"]))
}
