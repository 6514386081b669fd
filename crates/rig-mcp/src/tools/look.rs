//! Tools that look at the team.

use rig_model::AttemptId;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Access, Call};
use crate::McpError;
use crate::caller::Caller;

/// Your seat, your peers, how you relate to them, and your open work items.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Whoami {}

impl Call for Whoami {
    const NAME: &str = "whoami";
    const ACCESS: Access = Access::Reads;

    fn run(self, caller: &Caller) -> Result<impl Serialize, McpError> {
        Ok(caller.rigs.whoami(&caller.seat_or_own(None)?)?)
    }
}

/// What each seat is doing now (idle, busy, needs_input, exited...), and whether its last restore
/// kept its memory.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Ps {
    /// Default: your own.
    rig: Option<String>,
}

impl Call for Ps {
    const NAME: &str = "ps";
    const ACCESS: Access = Access::Reads;

    fn run(self, caller: &Caller) -> Result<impl Serialize, McpError> {
        let status = caller.rigs.status(Some(&caller.rig(self.rig.as_deref())?))?;
        Ok(status.into_iter().flat_map(|rig| rig.seats).collect::<Vec<_>>())
    }
}

/// Read a seat's screen, such as a terminal's log.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Capture {
    seat: String,
    /// Default: 50.
    lines: Option<usize>,
}

impl Call for Capture {
    const NAME: &str = "capture";
    const ACCESS: Access = Access::Reads;

    fn run(self, caller: &Caller) -> Result<impl Serialize, McpError> {
        Ok(caller.rigs.capture(&caller.seat(&self.seat)?, self.lines.unwrap_or(50))?)
    }
}

/// Read the last messages of an agent seat's conversation.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Transcript {
    seat: String,
    /// How many messages. Default: 10.
    tail: Option<u16>,
    /// Only messages that hold this text.
    grep: Option<String>,
}

impl Call for Transcript {
    const NAME: &str = "transcript";
    const ACCESS: Access = Access::Reads;

    fn run(self, caller: &Caller) -> Result<impl Serialize, McpError> {
        let tail = self.tail.unwrap_or(10).into();
        Ok(caller.rigs.transcript(&caller.seat(&self.seat)?, tail, self.grep.as_deref())?)
    }
}

/// The evidence of a seat's last launch or restore: what came back, what changed, and which tool
/// calls were cut off.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Receipt {
    /// Default: your own.
    seat: Option<String>,
    /// An earlier attempt's number.
    attempt: Option<i64>,
}

impl Call for Receipt {
    const NAME: &str = "receipt";
    const ACCESS: Access = Access::Reads;

    fn run(self, caller: &Caller) -> Result<impl Serialize, McpError> {
        let seat = caller.seat_or_own(self.seat.as_deref())?;
        Ok(caller.rigs.receipt(&seat, self.attempt.map(AttemptId))?)
    }
}
