//! What every tool is made of.

use std::time::Duration;

use rig_api::{Client, Failure};
use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;

/// Below the minute after which Codex gives up on a call.
pub(super) const LONGEST_WAIT: Duration = Duration::from_secs(45);

/// A tool's arguments. The model reads the doc comments of the struct and of its fields.
pub(super) trait Tool: DeserializeOwned + JsonSchema {
    const NAME: &str;
    const KIND: ToolKind;
    /// A result with more JSON than this is cut.
    const MOST_RESULT_BYTES: usize = 32 * 1024;

    fn run(self, client: &Client) -> Result<impl Serialize, Failure>;
}

/// How a tool is listed. Whether a call is allowed is for the core to say.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum ToolKind {
    Reads,
    Writes,
    ManagesSeats,
}

pub(super) fn capped_wait(seconds: u64) -> Duration {
    Duration::from_secs(seconds).min(LONGEST_WAIT)
}
