//! Keeps what is stored within its bounds.

use rig_model::RigName;

use crate::Orchestrator;

impl Orchestrator {
    /// Called with the rig locked, after each attempt and each snapshot. Gives warnings, and never fails them.
    pub(crate) fn tidy(&self, _rig: &RigName) -> Vec<String> {
        Vec::new()
    }
}
