//! Keys whose possible values come from the list of runtimes.

use rig_runtime::{FragmentContent, FragmentType};
use serde_json::{Value, json};

use super::values::{Parse, one_of};
use crate::problem::Report;
use crate::runtimes;
use crate::yaml::Node;

#[derive(Debug, Clone, Copy)]
pub(crate) enum PluginType {
    Auto,
    /// For the runtime of this name alone.
    Only(&'static str),
}

impl PluginType {
    fn all() -> (Vec<&'static str>, Vec<Self>) {
        let of_runtimes = runtimes::plugin_types().map(|(word, name)| (word, Self::Only(name)));
        [("auto", Self::Auto)].into_iter().chain(of_runtimes).unzip()
    }
}

impl Parse for PluginType {
    fn parse(node: &Node, key: &str, report: &mut Report) -> Option<Self> {
        let (words, types) = Self::all();
        one_of(&words, node, key, report).map(|index| types[index])
    }

    fn schema() -> Value {
        let (words, _) = Self::all();
        json!({"enum": words})
    }
}

fn fragment_type_names() -> Vec<&'static str> {
    runtimes::fragment_types().iter().map(|it| it.name).collect()
}

impl Parse for &'static FragmentType {
    fn parse(node: &Node, key: &str, report: &mut Report) -> Option<Self> {
        let index = one_of(&fragment_type_names(), node, key, report)?;
        Some(runtimes::fragment_types()[index])
    }

    fn schema() -> Value {
        json!({"enum": fragment_type_names()})
    }
}

pub(super) fn describe_fragment_types() -> String {
    let mut description = "What the file holds.".to_owned();
    for FragmentType { name, content } in runtimes::fragment_types() {
        if matches!(content, FragmentContent::Ignored(_)) {
            description += &format!(" `{name}` has no effect.");
        }
    }
    description
}

pub(super) fn describe_runtimes() -> String {
    alternatives(rig_runtime::all().iter().map(|runtime| runtime.name()))
}

pub(super) fn describe_agent_runtimes() -> String {
    let agents = rig_runtime::all().iter().filter(|runtime| runtime.agent().is_some());
    alternatives(agents.map(|runtime| runtime.name()))
}

/// Such as "`a`, `b` or `c`."
fn alternatives<'a>(words: impl Iterator<Item = &'a str>) -> String {
    let list = words.map(|word| format!("`{word}`")).collect::<Vec<_>>().join(", ");
    match list.rsplit_once(", ") {
        Some((others, last)) => format!("{others} or {last}."),
        None => format!("{list}."),
    }
}
