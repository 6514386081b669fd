//! `restore-summary.json`. Its keys are OpenRig's, so that packets pass between the two tools.

use std::borrow::Cow;
use std::fmt;
use std::str::FromStr;
use std::sync::LazyLock;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, Serialize};

use crate::UnknownWord;

/// The name of a runtime, or `external` for a conversation from any other program.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub struct PacketRuntime(&'static str);

impl PacketRuntime {
    pub const EXTERNAL: Self = Self("external");

    /// The names that the published schema allows. A test of `rig-runtime` writes them there from
    /// the list of runtimes, which this crate cannot see.
    fn known() -> &'static [&'static str] {
        static SCHEMA: LazyLock<serde_json::Value> = LazyLock::new(|| {
            serde_json::from_str(include_str!("../../../schemas/restore-summary.json"))
                .expect("an embedded schema is JSON")
        });
        static NAMES: LazyLock<Vec<&str>> = LazyLock::new(|| {
            Vec::deserialize(&SCHEMA["$defs"]["PacketRuntime"]["enum"])
                .expect("the embedded schema lists the runtimes")
        });
        &NAMES
    }
}

impl FromStr for PacketRuntime {
    type Err = UnknownWord;

    fn from_str(text: &str) -> Result<Self, UnknownWord> {
        let known = Self::known();
        match known.iter().find(|name| **name == text) {
            Some(name) => Ok(Self(name)),
            None => Err(UnknownWord { found: text.to_owned(), known }),
        }
    }
}

impl fmt::Display for PacketRuntime {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.0)
    }
}

impl<'de> Deserialize<'de> for PacketRuntime {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
    }
}

impl JsonSchema for PacketRuntime {
    fn schema_name() -> Cow<'static, str> {
        "PacketRuntime".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({"type": "string", "enum": Self::known()})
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
