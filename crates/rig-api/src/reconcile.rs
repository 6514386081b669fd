//! Checking a seat again after a person has acted in its pane.

use rig_model::{Checks, Loss, OutcomeKind, OutcomeReason, RigName, SeatId};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::names::SeatRef;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Reconcile {
    pub seat: SeatRef,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ReconcileReport {
    pub rig_name: RigName,
    pub logical_id: SeatId,
    pub upgraded: bool,
    /// The seat's outcome now.
    pub status: OutcomeKind,
    /// Why it was not upgraded, or else why it is `fresh`.
    pub reason: Option<OutcomeReason>,
    pub checks: Checks,
    pub loss: Option<Loss>,
}
