//! Former names, until their callers have moved to the new ones.

use rig_model::Check;

use crate::result::ProbeResult;

#[deprecated(note = "ProbeResult")]
pub type Reading = ProbeResult;

impl ProbeResult {
    #[deprecated(note = "pane_only")]
    pub fn blank(pane: Check) -> Self {
        Self::pane_only(pane)
    }
}
