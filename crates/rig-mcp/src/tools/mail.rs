//! Tools for messages. None types into a terminal, which would run a command outside the sandbox.

use rig_core::mail::Letter;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Access, Call, patience};
use crate::McpError;
use crate::caller::Caller;

/// How many messages that have arrived are listed with those that have not.
const ARRIVED: usize = 10;

/// Send a message to an agent seat. One that is `held` or `queued` goes out by itself: do not send it
/// again. A reply reaches you as a new prompt, so end your turn to wait for it.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Send {
    /// A seat, as pod.member or pod-member@rig.
    to: String,
    text: String,
    /// A repeat with the same id sends nothing.
    id: Option<String>,
    /// Seconds to wait for delivery, up to 45.
    wait: Option<u64>,
}

impl Call for Send {
    const NAME: &str = "send";
    const ACCESS: Access = Access::Writes;

    fn run(self, caller: &Caller) -> Result<impl Serialize, McpError> {
        let letter = Letter { id: self.id.as_deref(), ..Letter::new(&caller.sender, &self.text) };
        Ok(caller.rigs.send(&caller.seat(&self.to)?.address, letter, patience(self.wait))?)
    }
}

/// Send a message to every other agent seat of your rig. It costs each of them a turn.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Broadcast {
    text: String,
    /// Only this pod.
    pod: Option<String>,
    /// A repeat with the same id sends nothing.
    id: Option<String>,
}

impl Call for Broadcast {
    const NAME: &str = "broadcast";
    const ACCESS: Access = Access::Writes;

    fn run(self, caller: &Caller) -> Result<impl Serialize, McpError> {
        let letter = Letter { id: self.id.as_deref(), ..Letter::new(&caller.sender, &self.text) };
        Ok(caller.rigs.broadcast(&caller.rig(None)?, self.pod.as_deref(), letter, None)?)
    }
}

/// Whether the messages to a seat have arrived. Yours come as prompts: there is no need to poll.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Inbox {
    /// Default: your own.
    seat: Option<String>,
}

impl Call for Inbox {
    const NAME: &str = "inbox";
    const ACCESS: Access = Access::Reads;

    fn run(self, caller: &Caller) -> Result<impl Serialize, McpError> {
        Ok(caller.rigs.inbox(&[caller.seat_or_own(self.seat.as_deref())?], ARRIVED)?)
    }
}
