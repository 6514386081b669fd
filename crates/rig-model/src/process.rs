//! A process, named so that a reused pid is never mistaken for it.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub struct ProcessId {
    /// The system's id for the boot in which the process ran.
    pub boot: String,
    pub pid: u32,
    /// When it started, in the system's own unit.
    pub started: u64,
}

impl ProcessId {
    /// Makes its presence unknown, so that it is neither signalled nor taken for gone.
    pub fn lose_sight(&mut self) {
        self.boot.clear();
    }

    pub fn is_out_of_sight(&self) -> bool {
        self.boot.is_empty()
    }
}

/// Whether a process is running. A failed query is `Unknown`, never `Gone`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Presence {
    Running,
    Gone,
    Unknown(String),
}

/// How a process ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Exit {
    Code(i32),
    Signal(i32),
}

impl fmt::Display for Exit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Code(code) => write!(f, "exited with status {code}"),
            Self::Signal(signal) => write!(f, "was killed by signal {signal}"),
        }
    }
}
