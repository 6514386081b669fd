//! What a seat with `manages_seats` may do to the other seats of its rig. A launch uses only the
//! stored spec and variables, since an agent can edit the spec's file.

use std::time::Duration;

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct SeatUp {
    pub seat: String,
    /// Whether to stop it first if it is running.
    pub restart: bool,
    /// Whether to give it a new conversation.
    pub fresh: bool,
    pub timeout: Duration,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct SeatDown {
    pub seat: String,
    /// How long to let its turn finish.
    pub wait: Duration,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct SeatRemove {
    pub seat: String,
}
