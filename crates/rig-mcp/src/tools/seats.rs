//! Tools that stop, launch and remove seats. The core refuses a caller that does not manage seats.

use rig_api::{Client, Failure, SeatDown, SeatRemove, SeatUp};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::tool::{LONGEST_WAIT, Tool, ToolKind, capped_wait};

/// Launch a stopped or exited seat of your rig, on its own conversation.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Up {
    seat: String,
    /// Stop it first if it is running.
    restart: Option<bool>,
    /// Give it a new conversation, with no memory of the old.
    fresh: Option<bool>,
}

impl Tool for Up {
    const NAME: &str = "seat_up";
    const KIND: ToolKind = ToolKind::ManagesSeats;

    fn run(self, client: &Client) -> Result<impl Serialize, Failure> {
        client.call(SeatUp {
            seat: self.seat,
            restart: self.restart.unwrap_or(false),
            fresh: self.fresh.unwrap_or(false),
            timeout: LONGEST_WAIT,
        })
    }
}

/// Stop a seat of your rig. Its conversation and work items are kept.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Down {
    seat: String,
    /// Seconds to let its turn finish, up to 45.
    wait: Option<u64>,
}

impl Tool for Down {
    const NAME: &str = "seat_down";
    const KIND: ToolKind = ToolKind::ManagesSeats;

    fn run(self, client: &Client) -> Result<impl Serialize, Failure> {
        client.call(SeatDown { seat: self.seat, wait: capped_wait(self.wait.unwrap_or(0)) })
    }
}

/// Stop and forget a seat that is no longer in your rig's spec.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Remove {
    seat: String,
}

impl Tool for Remove {
    const NAME: &str = "seat_remove";
    const KIND: ToolKind = ToolKind::ManagesSeats;

    fn run(self, client: &Client) -> Result<impl Serialize, Failure> {
        client.call(SeatRemove { seat: self.seat })
    }
}
