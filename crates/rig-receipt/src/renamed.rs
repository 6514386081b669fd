//! Former names, kept until their callers have moved.

pub use rig_model::packet::{PacketRuntime, Summary, TrustedSource};
pub use rig_model::receipt::{
    Action, Ancestor, PaneEvidence, Receipt, Reconciliation, SnapshotUsed, Timings,
};
pub use rig_model::{Severity, Validation, Violation};

#[deprecated(note = "BaselineKind")]
pub type Baseline = rig_model::receipt::BaselineKind;
#[deprecated(note = "PacketSource")]
pub type Source = crate::PacketSource;
#[deprecated(note = "FileChange")]
pub type Change = crate::FileChange;

#[deprecated(note = "remove_staged")]
pub fn sweep(attempt: &std::path::Path) -> Result<(), crate::PacketError> {
    crate::remove_staged(attempt)
}
