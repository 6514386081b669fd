//! What a restore mended, lost, or could not bring back.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Redactor, ToolCall};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Loss {
    /// How many messages the runtime will still load, if the loss is accepted.
    pub surviving_messages: usize,
    /// How many it should; null when there is no record to count from.
    pub recorded_messages: Option<usize>,
    pub detail: String,
}

impl std::fmt::Display for Loss {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { surviving_messages: left, recorded_messages, detail } = self;
        match recorded_messages {
            Some(all) => write!(f, "{left} of {all} messages survive: {detail}"),
            None => write!(f, "{left} messages survive, of an unknown number: {detail}"),
        }
    }
}

crate::words! {
    pub enum RepairKind {
        /// The file was gone or empty, and was put back.
        Restored = "restored",
        /// The file was cut or corrupt, and was mended.
        Mended = "mended",
        /// Newer turns in the live file were joined to the vault's copy.
        Joined = "joined",
        /// The vault's copy was damaged, and was made anew from the file.
        Recopied = "recopied",
        /// The file was taken as a person's own edit, and the vault's copy was kept aside.
        TakenAsIs = "taken_as_is",
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Repair {
    pub kind: RepairKind,
    pub file: String,
    pub detail: String,
    /// Where the bytes that it replaced are kept.
    pub set_aside: Option<String>,
}

/// The first `length` bytes of one of a conversation's files.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Fingerprint {
    /// Relative to the runtime's config folder.
    pub file: String,
    pub length: u64,
    pub hash: String,
}

crate::words! {
    /// Who holds a piece of state.
    pub enum Owner {
        Conversation = "conversation",
        Files = "files",
        Git = "git",
        Processes = "processes",
        Mcp = "mcp",
        Remote = "remote",
        Runtime = "runtime",
    }
}

crate::words! {
    pub enum BoundaryState {
        Restored = "restored",
        Unchanged = "unchanged",
        Changed = "changed",
        NotRestored = "not_restored",
        Unknown = "unknown",
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Boundary {
    pub owner: Owner,
    pub state: BoundaryState,
    pub detail: String,
}

crate::words! {
    pub enum Answer {
        Yes = "yes",
        No = "no",
        Unknown = "unknown",
    }
}

/// A tool call that the stop cut off. No result never means that nothing happened.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct InFlight {
    pub tool: String,
    pub input: String,
    /// Whether the runtime began to run it.
    pub started: Answer,
    /// Whether the outside system got the request.
    pub received: Answer,
    /// Whether its effect can be seen now.
    pub effect_observed: Answer,
    /// Whether the runtime was told its result.
    pub confirmed: Answer,
    /// Whether its result is in the transcript.
    pub recorded: Answer,
}

impl InFlight {
    /// What the transcript alone can say of a call that has no result in it.
    pub fn of(call: &ToolCall, redactor: &Redactor) -> Self {
        Self {
            tool: redactor.redact(&call.tool).into_owned(),
            input: call.input.redacted(redactor),
            started: Answer::Unknown,
            received: Answer::Unknown,
            effect_observed: Answer::Unknown,
            confirmed: Answer::No,
            recorded: Answer::No,
        }
    }
}
