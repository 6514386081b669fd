//! The keys of `rig.yaml` and `agent.yaml`. One declaration gives a block its type, its parser and
//! its JSON Schema, so the three cannot disagree.

mod agent;
mod block;
mod flat;
mod rig;
mod startup;
mod values;

pub(crate) use agent::*;
pub(crate) use rig::*;
pub(crate) use startup::*;
pub(crate) use values::{Map, Name, Parse, SafePath, Text};

use schemars::{Schema, json_schema};

use crate::yaml::Node;

pub fn rig_schema() -> Schema {
    document_schema::<RigFile>("rig.yaml")
}

pub fn agent_schema() -> Schema {
    document_schema::<AgentFile>("agent.yaml")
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
    let is_named_so = root.place.file.file_stem().is_some_and(|stem| stem == "agent");
    !has_any(&["pods", "nodes"])
        && (is_named_so || has_any(&["profiles", "resources", "imports", "defaults"]))
}
