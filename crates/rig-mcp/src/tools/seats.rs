//! Tools that stop, launch and remove seats. They launch only from the stored spec and variables,
//! since an agent can edit the spec's file.

use rig_core::{DownRequest, Target, UpRequest};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Access, Call, LONGEST_WAIT, patience};
use crate::McpError;
use crate::caller::Caller;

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

impl Call for Up {
    const NAME: &str = "seat_up";
    const ACCESS: Access = Access::ManagesSeats;

    fn run(self, caller: &Caller) -> Result<impl Serialize, McpError> {
        let address = caller.teammate(&self.seat)?;
        let chosen = |flag| Vec::from_iter((flag == Some(true)).then(|| address.seat.to_string()));
        let request = UpRequest {
            restart: chosen(self.restart),
            fresh: chosen(self.fresh),
            only: Some(vec![address.seat.clone()]),
            timeout: LONGEST_WAIT,
            ..UpRequest::new(Target::Seat(address.clone()), None)
        };
        Ok(caller.rigs.up(&request, &|_, _| {})?)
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

impl Call for Down {
    const NAME: &str = "seat_down";
    const ACCESS: Access = Access::ManagesSeats;

    fn run(self, caller: &Caller) -> Result<impl Serialize, McpError> {
        let (address, wait) = (caller.teammate(&self.seat)?, patience(self.wait));
        let request = DownRequest {
            seats: vec![address.seat],
            wait: wait.unwrap_or_default(),
            delete: false,
        };
        Ok(caller.rigs.down(&address.rig, &request)?)
    }
}

/// Stop and forget a seat that is no longer in your rig's spec.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Remove {
    seat: String,
}

impl Call for Remove {
    const NAME: &str = "seat_remove";
    const ACCESS: Access = Access::ManagesSeats;

    fn run(self, caller: &Caller) -> Result<impl Serialize, McpError> {
        Ok(caller.rigs.remove(&caller.teammate(&self.seat)?)?)
    }
}
