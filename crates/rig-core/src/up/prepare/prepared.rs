//! A seat that is ready for its launch, or that already has its outcome.

use rig_model::{Boundary, InFlight, Outcome, Repair};
use rig_store::{LaunchNotes, LaunchRecord};

use crate::up::check::Checked;

pub(crate) struct Prepared {
    pub checked: Checked,
    pub findings: Findings,
    pub next: Next,
}

pub(crate) enum Next {
    /// A launch of this attempt, or a running one that it takes over.
    Watch(Box<Launch>),
    /// Nothing is launched.
    Report(Box<Outcome>),
}

pub(crate) struct Launch {
    pub record: LaunchRecord,
    pub notes: LaunchNotes,
}

/// What was found and done before the launch, for the receipt. All that quotes the agent is redacted.
#[derive(Default)]
pub(crate) struct Findings {
    /// Whether the launch that the outcome is about, which may be an earlier one, was the first.
    pub is_first_launch: bool,
    pub repairs: Vec<Repair>,
    pub boundaries: Vec<Boundary>,
    pub in_flight: Vec<InFlight>,
    /// The runtime of its conversation, which the spec may since have replaced.
    pub former_runtime: Option<String>,
    /// The version of the runtime when the seat last ran.
    pub former_version: Option<String>,
}
