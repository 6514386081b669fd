//! `agent.yaml`.

use rig_model::RestorePolicy;
use rig_runtime::FragmentType;

use super::block::block;
use super::rig::{NO_ADVISOR, NO_COMPACTION};
use super::runtime_words::{PluginType, describe_agent_runtimes, describe_fragment_types};
use super::startup::Startup;
use super::values::{Map, Name, SafePath, Text, choices};
use crate::problem::Located;

const NO_GUIDANCE_FILE: &str = "guidance reaches each seat without a file in its folder";

block! {
    AgentFile as "agent" requires [name] {
        /// What other agents call it in `name:id`.
        name: Option<Text>,
        /// What an import's `version` must equal.
        version: Option<Text>,
        /// A note for readers.
        description: Option<Text>,
        /// A note for readers.
        summary: Option<Text>,
        /// Agents whose resources the profiles may use. They may not have imports of their own.
        imports: Vec<Located<Import>>,
        /// What a seat gets unless its profile or member says otherwise.
        defaults: Preferences,
        /// What this agent offers.
        resources: Resources,
        /// Named selections of resources. An agent without any gives a seat all of its own.
        profiles: Map<Profile>,
        /// Start-up material for every profile.
        startup: Startup,
    }
}

block! {
    Import as "import" requires [r#ref] {
        /// The folder of an agent.yaml: `local:RELATIVE` or `path:ABSOLUTE`.
        r#ref: Option<Text>,
        /// The exact version that it must have.
        version: Option<Text>,
    }
}

block! {
    Preferences as "preference" {
        /// The name of an agent runtime.
        runtime: Option<Text> => describe_agent_runtimes(),
        /// The model, as the runtime names it.
        model: Option<Text>,
        /// The reasoning effort, as the runtime names it.
        effort: Option<Text>,
        /// How the seat is kept.
        lifecycle: Lifecycle,
    }
    ignores {
        advisor: NO_ADVISOR,
    }
}

block! {
    Lifecycle as "lifecycle" {
        /// Always `interactive_resident`.
        execution_mode: Option<ExecutionMode>,
        /// What a restore does with the conversation. A later layer may only keep less.
        restore_policy: Option<Located<RestorePolicy>>,
    }
    ignores {
        compaction_strategy: NO_COMPACTION,
        mechanic: NO_COMPACTION,
    }
}

block! {
    Profile as "profile" {
        /// A note for readers.
        summary: Option<Text>,
        /// Laid over the agent's `defaults`.
        preferences: Preferences,
        /// The resources that a seat gets, each as `id` or `agent:id`.
        uses: Uses,
        /// Start-up material for this profile.
        startup: Startup,
        /// How the seat is kept.
        lifecycle: Lifecycle,
    }
    ignores {
        activity: "the runtime itself reports whether it is working",
    }
}

block! {
    Uses as "`uses`" {
        /// Ids of skills.
        skills: Vec<Text>,
        /// Ids of guidance files.
        guidance: Vec<Text>,
        /// Ids of subagents.
        subagents: Vec<Text>,
        /// Ids of plugins.
        plugins: Vec<Text>,
        /// Ids of settings and MCP fragments.
        runtime_resources: Vec<Text>,
    }
}

block! {
    Resources as "`resources`" {
        /// Folders that each hold a SKILL.md.
        skills: Vec<PathResource>,
        /// Text that joins the role.
        guidance: Vec<PathResource>,
        /// Markdown files with front matter.
        subagents: Vec<PathResource>,
        /// Plugin folders.
        plugins: Vec<Plugin>,
        /// Settings and MCP fragments, each for one runtime.
        runtime_resources: Vec<RuntimeResource>,
    }
}

block! {
    PathResource as "resource" requires [id, path] {
        /// Its name, unique within its kind.
        id: Option<Located<Name>>,
        /// Relative to the agent's folder.
        path: Option<Located<SafePath>>,
    }
    ignores {
        merge: NO_GUIDANCE_FILE,
        on_restore: "`rig up` always reads a skill again",
        target: NO_GUIDANCE_FILE,
    }
}

block! {
    Plugin as "plugin" requires [id, source] {
        /// Its name, unique among the plugins.
        id: Option<Located<Name>>,
        /// Where it is.
        source: PluginSource,
        /// The runtime that it is for. The default, `auto`, is any.
        plugin_type: Option<PluginType>,
    }
}

block! {
    PluginSource as "plugin source" requires [path] {
        /// Always `local`.
        kind: Option<SourceKind>,
        /// Absolute, under `~`, or relative to the agent's folder.
        path: Option<Text>,
    }
}

block! {
    RuntimeResource as "runtime resource" requires [id, path, runtime, r#type] {
        /// Its name, unique among the runtime resources.
        id: Option<Located<Name>>,
        /// Relative to the agent's folder.
        path: Option<Located<SafePath>>,
        /// Only seats of this runtime get it.
        runtime: Option<Text>,
        /// What the file holds.
        r#type: Option<&'static FragmentType> => describe_fragment_types(),
    }
}

rig_model::words! {
    pub(crate) enum ExecutionMode { InteractiveResident = "interactive_resident" }
}

rig_model::words! {
    pub(crate) enum SourceKind { Local = "local" }
}

choices!(ExecutionMode, SourceKind);
