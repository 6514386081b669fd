//! `restore-summary.json`. Its keys are OpenRig's, so that packets pass between the two tools.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

crate::words! {
    pub enum PacketRuntime {
        ClaudeCode = "claude-code",
        Codex = "codex",
        Pi = "pi",
        Terminal = "terminal",
        External = "external",
    }
}

crate::words! {
    pub enum TrustedSource {
        Whoami = "rig_whoami",
        Spec = "target_rigspec",
        LatestTranscript = "bounded_latest_transcript",
        FullTranscript = "full_transcript",
        TouchedFiles = "touched_files",
        Summary = "restore_summary",
    }
}

crate::words! {
    pub enum Omitted {
        Reasoning = "reasoning_records",
        ToolOutputs = "raw_tool_outputs",
        FunctionOutputs = "function_call_output",
        Secrets = "redacted_secrets",
    }
}

crate::words! {
    pub enum RedactionPolicy {
        OpenRig = "openrig-v0",
        Velocity = "velocity-v1",
    }
}

/// What a restore packet holds, and whose work it describes.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Summary {
    #[schemars(length(min = 1))]
    pub source_session_id: String,
    #[schemars(length(min = 1))]
    pub source_rig: String,
    pub source_runtime: PacketRuntime,
    #[schemars(pattern("^/"))]
    pub source_cwd: String,
    #[schemars(length(min = 1))]
    pub target_rig: String,
    pub target_runtime: PacketRuntime,
    #[schemars(pattern("^/"))]
    pub target_workspace_root: String,
    pub default_target_repo: Option<String>,
    #[schemars(length(min = 1))]
    pub role_pointer: String,
    #[schemars(length(min = 1))]
    pub current_work_summary: String,
    #[schemars(length(min = 1))]
    pub next_owner: String,
    #[schemars(length(min = 1))]
    pub authority_boundaries: String,
    pub bounded_latest_transcript: LatestTranscript,
    /// Present exactly when the packet has `transcript.md`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub full_transcript: Option<WholeTranscript>,
    pub touched_files: TouchedFiles,
    pub durable_pointers: Pointers,
    pub caveats: Vec<String>,
    pub omitted_classes: Vec<Omitted>,
    /// What to believe first when sources disagree.
    #[schemars(length(min = 1))]
    pub source_trust_ranking: Vec<TrustedSource>,
    pub redaction_policy_id: RedactionPolicy,
    #[schemars(length(min = 1))]
    pub generator_version: String,
    #[schemars(extend("format" = "date-time"))]
    pub generated_at: String,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct LatestTranscript {
    pub path: String,
    pub message_count: usize,
    #[schemars(extend("const" = crate::ConversationOverview::LATEST))]
    pub bound: usize,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct WholeTranscript {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line_count: Option<usize>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct TouchedFiles {
    pub path: String,
    pub top_paths: Vec<TouchedFile>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct TouchedFile {
    pub path: String,
    pub count: usize,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Pointers {
    /// The seat's open work items.
    pub queue_pointers: Vec<String>,
    pub progress_pointers: Vec<String>,
    pub field_note_pointers: Vec<String>,
    pub artifact_pointers: Vec<String>,
}
