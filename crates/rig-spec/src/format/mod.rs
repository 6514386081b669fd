//! The keys of `rig.yaml` and `agent.yaml`. One declaration gives a block its type, its parser and
//! its JSON Schema, so the three cannot disagree.

mod agent;
mod block;
mod document;
mod flat;
mod rig;
mod runtime_keys;
mod runtime_words;
mod startup;
mod tool_rules;
mod values;

pub(crate) use agent::{
    AgentFile, Import, PathResource, Plugin, Preferences, Profile, Resources, RuntimeResource, Uses,
};
pub(crate) use document::is_agent;
pub use document::{agent_schema, rig_schema};
pub(crate) use rig::{Member, Pod, RigFile};
pub(crate) use runtime_keys::GivenKey;
pub(crate) use runtime_words::PluginType;
pub(crate) use startup::{Action, ActionKind, Delivery, FileKind, Phase, Startup, StartupFile};
pub(crate) use tool_rules::ToolRules;
pub(crate) use values::{Map, Name, Parse, SafePath, Text};
