//! How a runtime declares its own part of `rig.yaml` and `agent.yaml`. From these declarations
//! `rig-spec` parses the keys, reports mistakes in them and writes their JSON Schema.

use rig_model::{Permissions, Rules};

#[derive(Debug)]
pub struct SpecVocabulary {
    /// A seat of another runtime that has one of these is not launched.
    pub member_keys: &'static [MemberKey],
    /// Keys of a rig that are accepted with a warning, each with the reason that it has no effect.
    pub ignored_rig_keys: &'static [(&'static str, &'static str)],
    /// The `plugin_type` that limits a plugin to this runtime.
    pub plugin_type: Option<&'static str>,
    /// The values of a runtime resource's `type`.
    pub fragment_types: &'static [FragmentType],
    /// Where it looks for skills, relative to a project or to the user's home.
    pub skill_folders: &'static [&'static str],
    /// Keys in the front matter of an `agent_file` that restrict the agent and cannot be enforced,
    /// each with the member key to write instead.
    pub agent_file_restrictions: &'static [(&'static str, &'static str)],
}

impl SpecVocabulary {
    pub const NONE: Self = Self {
        member_keys: &[],
        ignored_rig_keys: &[],
        plugin_type: None,
        fragment_types: &[],
        skill_folders: &[],
        agent_file_restrictions: &[],
    };
}

#[derive(Debug)]
pub struct MemberKey {
    pub name: &'static str,
    /// Shown by editors, through the JSON Schema.
    pub description: &'static str,
    pub value: KeyValue,
}

/// What a key takes, with the function that stores it in the seat's permissions.
#[derive(Debug)]
pub enum KeyValue {
    /// `allow`, `ask` and `deny` lists of tool patterns.
    Rules(fn(&mut Permissions, Rules)),
    /// Text that is safe as a file name.
    Name(fn(&mut Permissions, &str)),
    /// One of these words.
    OneOf(&'static [&'static str], fn(&mut Permissions, &str)),
    /// `true` or `false`.
    Switch(fn(&mut Permissions, bool)),
    /// A list of absolute paths.
    Paths(fn(&mut Permissions, Vec<String>)),
    /// A map from paths to one of these words. The function gets each entry, and may say what is
    /// wrong with its path.
    WordByPath(&'static [&'static str], fn(&mut Permissions, &str, &str) -> Result<(), String>),
    /// A map of these keys. The function runs before theirs, also when the map is empty.
    Keys(&'static [MemberKey], fn(&mut Permissions)),
    /// Any value. It refuses the seat's launch, on every runtime, with this advice.
    Unenforceable { instead: &'static str },
}

#[derive(Debug)]
pub struct FragmentType {
    pub name: &'static str,
    pub content: FragmentContent,
}

/// What the file of a runtime resource holds.
#[derive(Debug)]
pub enum FragmentContent {
    /// Settings, which the seat gets as they are. The function says why a text is not valid.
    Settings(fn(&str) -> Result<(), String>),
    /// A JSON `mcpServers` map. Each server becomes a resource of its own.
    McpServers,
    /// The file is not read, for this reason.
    Ignored(&'static str),
}
