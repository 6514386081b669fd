//! Who makes a request.

use rig_model::Env;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Caller {
    pub role: CallerRole,
    /// The caller's variables. `up` passes them on to seats, and they say where runtimes are.
    pub env: Env,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum CallerRole {
    /// The person who runs the teams.
    Operator,
    /// An agent or a command inside the seat with this address, written as `pod-member@rig`.
    Seat(String),
}

impl Caller {
    /// A process with these variables. A launch sets `RIG_SEAT` in every seat.
    pub fn from_env(env: Env) -> Self {
        let role = match env.get("RIG_SEAT") {
            Some(address) => CallerRole::Seat(address.to_owned()),
            None => CallerRole::Operator,
        };
        Self { role, env }
    }

    pub fn is_seat(&self) -> bool {
        self.role != CallerRole::Operator
    }
}

/// Asks what the caller may do. It is refused if the caller is a seat that no longer exists.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct ShowRights;

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Rights {
    /// Whether it is a seat that may stop, launch and remove the others of its rig.
    pub manages_seats: bool,
}

/// Is refused unless the caller may touch what all rigs share. It guards the commands about the
/// daemon, which do not pass through the core.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct RequireHomeAccess;
