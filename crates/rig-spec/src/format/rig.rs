//! `rig.yaml`.

use rig_model::{EdgeKind, Restart, RestorePolicy};

use super::block::block;
use super::flat::FlatNode;
use super::values::{Anything, choices};
use super::{Map, Name, SafePath, Startup, Text};
use crate::problem::At;

pub(super) const NO_ADVISOR: &str = "pass the runtime's own flag in `args`";
pub(super) const NO_COMPACTION: &str = "each runtime compacts its own conversation";
pub(super) const NO_ROLE: &str = "seats are addressed by id; say what one does in `instructions`";
pub(super) const NO_WORKSPACE: &str = "each seat works in its `cwd`";

block! {
    RigFile as "rig" requires [name] {
        /// The version of the format, "0.2". Optional.
        version: Option<Text>,
        /// The rig's name, unique on this machine.
        name: Option<Name>,
        /// A note for readers.
        summary: Option<Text>,
        /// A file that every agent seat is given.
        culture_file: Option<At<SafePath>>,
        /// Start-up material for every agent seat.
        startup: Startup,
        /// Environment variables for every seat.
        env: Map<Text>,
        /// For every agent seat: `builtin:locked|standard|open|auto|yolo`, `none`, or a file of rules.
        permission_policy: Option<Text>,
        /// The groups of seats.
        pods: Vec<Pod>,
        /// Relations between seats, each named `pod.member`.
        edges: Vec<EdgeEntry>,
        /// The seats of the older flat format, in place of `pods`.
        nodes: Vec<At<FlatNode>>,
        /// The version of the older flat format.
        schema_version: Option<Text>,
    }
    ignores {
        docs: "these files are for bundles, and no seat is given them",
        managed_blocks: "guidance reaches each seat without a change to CLAUDE.md",
        non_interruptive: "a runtime's warnings are left for a person to answer",
        services: "start them yourself, or from a terminal seat with `command: docker compose up`",
        workspace: NO_WORKSPACE,
    }
}

block! {
    Pod as "pod" requires [id, members] {
        /// The first half of its seats' ids.
        id: Option<Text>,
        /// A name for readers.
        label: Option<Text>,
        /// A note for readers.
        summary: Option<Text>,
        /// The seats.
        members: Vec<At<Member>>,
        /// Start-up material for this pod's agent seats.
        startup: Startup,
        /// Relations between this pod's members.
        edges: Vec<EdgeEntry>,
    }
    ignores {
        continuity_policy: "every finished turn is recorded in any case",
    }
}

block! {
    EdgeEntry as "edge" requires [kind, from, to] {
        /// `delegates_to` starts `from` first, and `spawned_by` starts `to` first.
        kind: Option<EdgeKind>,
        /// A seat.
        from: Option<Text>,
        /// A seat.
        to: Option<Text>,
    }
}

block! {
    Member as "member" requires [id] {
        /// The second half of the seat's id.
        id: Option<Text>,
        /// A name for readers.
        label: Option<Text>,
        /// `claude-code`, `codex`, `pi` or `terminal`.
        runtime: Option<Text>,
        /// The folder of an agent.yaml: `local:RELATIVE` or `path:ABSOLUTE`.
        agent_ref: Option<Text>,
        /// One of that agent's profiles.
        profile: Option<Text>,
        /// The seat's folder. The default is the spec's folder.
        cwd: Option<Text>,
        /// The model, as the runtime names it.
        model: Option<Text>,
        /// The reasoning effort, as the runtime names it.
        effort: Option<Text>,
        /// The seat's role, in your own words.
        instructions: Option<Text>,
        /// What a terminal seat runs. The default is your shell.
        command: Option<Text>,
        /// Extra arguments for the runtime.
        args: Vec<Text>,
        /// Environment variables, laid over the rig's. A value may hold `${secret:NAME}`.
        env: Map<Text>,
        /// Whether the seat gets a git worktree and branch of its own.
        worktree: bool,
        /// When the daemon brings the seat back.
        restart: Option<Restart>,
        /// Whether the seat's MCP tools may stop, launch and remove seats.
        manages_seats: bool,
        /// The rigs that the seat's tools and commands may reach besides its own.
        reaches: Vec<Name>,
        /// What a restore does with the conversation.
        restore_policy: Option<At<RestorePolicy>>,
        /// Start-up material for this seat.
        startup: Startup,
        /// `builtin:locked|standard|open|auto|yolo`, `none`, or a file of rules. Replaces the rig's.
        permission_policy: Option<Text>,
        /// Claude Code's tool rules.
        claude_permissions: Option<At<ToolRules>>,
        /// `none` keeps your own MCP servers from a Claude Code seat.
        claude_mcp: Option<At<McpChoice>>,
        /// Codex's sandbox and approvals.
        codex_permissions: Option<At<CodexPermissions>>,
        /// A profile in your Codex configuration.
        codex_config_profile: Option<At<Name>>,
        /// A Markdown agent definition, whose text joins the role.
        agent_file: Option<Text>,
        /// A file whose text joins the role.
        append_system_prompt_file: Option<Text>,
        /// Plugin folders.
        plugin_dirs: Vec<Text>,
        /// Cannot be enforced: the seat's launch is refused.
        claude_token: Option<At<Anything>>,
        /// Cannot be enforced: the seat's launch is refused.
        launch_wrapper: Option<At<Anything>>,
        /// Cannot be enforced: the seat's launch is refused.
        process_limits: Option<At<Anything>>,
    }
    ignores {
        advisor: NO_ADVISOR,
        compaction_strategy: NO_COMPACTION,
        mechanic: NO_COMPACTION,
        plugin_channels: "pass the runtime's own flag in `args`",
        role: NO_ROLE,
        session_source: "give a seat an existing conversation with `rig adopt`",
        starter_ref: "put what a new seat should know in `instructions` or `startup`",
    }
}

block! {
    ToolRules as "rules" {
        /// Tool patterns that run without asking, such as `Bash(git status:*)`.
        allow: Vec<String>,
        /// Tool patterns that need a person's approval.
        ask: Vec<String>,
        /// Tool patterns that never run.
        deny: Vec<String>,
    }
}

block! {
    CodexPermissions as "codex_permissions" {
        /// What commands may touch.
        sandbox: Option<SandboxMode>,
        /// When Codex asks a person.
        approval: Option<Approval>,
    }
}

rig_model::words! {
    pub(crate) enum McpChoice { None = "none" }
}

rig_model::words! {
    pub(crate) enum SandboxMode {
        ReadOnly = "read-only",
        WorkspaceWrite = "workspace-write",
        DangerFullAccess = "danger-full-access",
    }
}

rig_model::words! {
    pub(crate) enum Approval { Untrusted = "untrusted", OnFailure = "on-failure", OnRequest = "on-request", Never = "never" }
}

choices!(McpChoice, SandboxMode, Approval);
